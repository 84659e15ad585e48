#include "cli/code/past.h"

#include <algorithm>

#include "cli/code/sketch.h"
#include "cli/transcripts/fields.h"
#include "common/utf8.h"

namespace remora::cli::code {

bool Past::IsUntouchedSince(const std::string& file, absl::Time time) const {
  // The clock that stamps files lags by a tick.
  constexpr absl::Duration kTick = absl::Milliseconds(10);
  // Removing a file stamps its folder.
  for (std::filesystem::path path = git_.root() / file; path.has_relative_path(); path = path.parent_path()) {
    std::error_code error;
    const std::filesystem::file_time_type written = std::filesystem::last_write_time(path, error);
    if (!error) return absl::FromChrono(std::chrono::file_clock::to_sys(written)) < time - kTick;
  }
  return false;
}

std::optional<std::string> Past::TextAt(const std::string& file, absl::Time time) {
  const auto is_earlier = [&](const Head& head) { return head.since + absl::Seconds(1) <= time; };
  if (!reflog_) reflog_ = ReadHeads({"--walk-reflogs", "--date=unix", "--format=%H %gd"});
  if (const auto head = std::ranges::find_if(*reflog_, is_earlier); head != reflog_->end())
    return TextIn(head->commit, file);
  if (!line_) line_ = ReadHeads({"--first-parent", "--format=%H %at"});
  const auto head = std::ranges::find_if(*line_, is_earlier);
  return head == line_->end() ? std::nullopt : TextIn(head->commit, file);
}

std::optional<std::string> Past::FirstText(const std::string& file) const {
  const std::string line =
      git_.Read({.arguments = {"log", "-1", "--diff-filter=A", "--format=%H", "HEAD", "--", file}})
          .value_or("");
  return line.empty() ? std::nullopt : TextIn(std::string(utf8::Trim(line)), file);
}

// Each line is a hash, and then a number of seconds, perhaps as in "HEAD@{1700000000}".
std::vector<Past::Head> Past::ReadHeads(const std::vector<std::string>& options) const {
  GitCall call{.arguments = {"log", "--max-count=50000"}};
  call.arguments.insert(call.arguments.end(), options.begin(), options.end());
  call.arguments.insert(call.arguments.end(), {"HEAD", "--"});
  std::vector<Head> heads;
  git_.Stream(call, '\n',
              [&](std::string_view line) {
                if (line.ends_with('}')) line.remove_suffix(1);
                const uint64_t seconds =
                    capture::AsNumber(std::string(line.substr(line.find_last_of(" {") + 1)));
                heads.push_back({absl::FromUnixSeconds(static_cast<int64_t>(seconds)),
                                 std::string(line.substr(0, line.find(' ')))});
                return true;
              })
      .IgnoreError();
  return heads;
}

// What is very large comes back empty.
std::optional<std::string> Past::TextIn(const std::string& commit, const std::string& file) const {
  std::string text;
  const absl::Status read =
      git_.Stream({.arguments = {"cat-file", "blob", commit + ":" + file}}, '\n', [&](std::string_view line) {
        text.append(line).push_back('\n');
        return text.size() <= kLargestSketched;
      });
  if (!read.ok()) return std::nullopt;
  return text.size() <= kLargestSketched ? text : "";
}

}  // namespace remora::cli::code
