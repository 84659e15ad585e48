#include "cli/capture/unknown_records.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "cli/transcripts/fields.h"
#include "common/os/file.h"
#include "common/version.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

// Older records count for less and less, so that the counts stand for about this many of the latest.
constexpr uint64_t kWindow = 1000;
constexpr uint64_t kFewestUnknown = 10;
constexpr uint64_t kLeastPercent = 5;

struct Counts {
  uint64_t unknown = 0;
  uint64_t all = 0;
};

fs::path FileIn(const fs::path& home) { return home / "unknown-records"; }

// By editor. Another version knows other records, so its counts are dropped.
Fields LoadCounts(const fs::path& home) {
  Fields fields = DecodeFields(ReadFile(FileIn(home)).value_or(""));
  const auto version = fields.extract("version");
  return version && version.mapped() == Version() ? fields : Fields();
}

Counts CountsOf(const std::string& field) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(field, '/');
  return {.unknown = AsNumber(parts.first), .all = AsNumber(parts.second)};
}

}  // namespace

int64_t NoteUnknownRecords(const Session& session, std::string_view editor, int64_t records,
                           const Skips& skips) {
  const int64_t unknown = skips.contains(Skip::kUnknown) ? skips.at(Skip::kUnknown) : 0;
  if (session.options().dry_run || records == 0) return unknown;
  const fs::path& home = session.settings().home;
  Fields fields = LoadCounts(home);
  const std::string name(editor);
  if (unknown == 0 && !fields.contains(name)) return 0;
  Counts counts = CountsOf(fields[name]);
  counts.unknown += unknown;
  counts.all += records;
  if (counts.all > kWindow) counts = {.unknown = counts.unknown * kWindow / counts.all, .all = kWindow};
  fields[name] = fmt::format("{}/{}", counts.unknown, counts.all);
  if (counts.unknown == 0) fields.erase(name);
  fields["version"] = Version();
  WritePrivateFileUnsynced(FileIn(home), EncodeFields(fields)).IgnoreError();
  return unknown;
}

std::vector<ChangedFormat> ChangedFormats(const fs::path& home) {
  std::vector<ChangedFormat> changed;
  for (const auto& [editor, field] : LoadCounts(home)) {
    const auto [unknown, all] = CountsOf(field);
    if (unknown >= kFewestUnknown && unknown <= all && 100 * unknown >= kLeastPercent * all)
      changed.push_back({.editor = editor, .percent_unknown = static_cast<int>(100 * unknown / all)});
  }
  return changed;
}

}  // namespace remora::cli::capture
