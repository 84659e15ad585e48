#include "common/os/text_file.h"

#include <algorithm>
#include <string_view>

#include "common/status.h"
#include "common/utf8.h"

namespace remora {
namespace {

// Faster than find_first_of, which makes a function call for every byte.
size_t FindLineEnding(std::string_view text, size_t from) {
  const std::string_view rest = text.substr(from);
  const std::string_view::const_iterator ending =
      std::ranges::find_if(rest, [](char symbol) { return symbol == '\r' || symbol == '\n'; });
  return ending == rest.end() ? std::string::npos : from + static_cast<size_t>(ending - rest.begin());
}

}  // namespace

absl::StatusOr<std::optional<std::string>> LineReader::Next() {
  size_t searched = 0;
  size_t end = 0;
  while ((end = FindLineEnding(text_, start_ + searched)) == std::string::npos || end + 1 == text_.size()) {
    // A CR at the end of the buffer may be the first half of a CRLF.
    searched = std::min(end, text_.size()) - start_;
    if (searched > max_line_bytes_) {
      return InvalidArgument("line {} is longer than the limit of {} bytes", line_number_ + 1,
                             max_line_bytes_);
    }
    if (ended_) break;
    RETURN_IF_ERROR(Refill());
  }
  if (start_ == text_.size()) return std::nullopt;
  end = std::min(end, text_.size());
  std::string line = text_.substr(start_, end - start_);
  start_ = std::min(end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1), text_.size());
  ++line_number_;
  return line;
}

absl::Status LineReader::Refill() {
  constexpr size_t kChunkBytes = 65536;
  text_.erase(0, std::exchange(start_, 0));
  const size_t kept = raw_.size();
  raw_.resize(kept + kChunkBytes);
  ASSIGN_OR_RETURN(const size_t count, file_.Read(raw_.data() + kept, kChunkBytes));
  raw_.resize(kept + count);
  ended_ = count == 0;
  if (!encoding_) {
    if (raw_.size() < kUtf8Mark.size() && !ended_) return absl::OkStatus();  // A pipe may split the mark.
    RETURN_IF_ERROR(TakeMark());
  }
  const absl::StatusOr<size_t> used = DecodeText(*encoding_, raw_, text_);
  if (absl::IsInvalidArgument(used.status()))
    return InvalidArgument("the file is UTF-16, with half a surrogate pair after line {}", line_number_);
  RETURN_IF_ERROR(used.status());
  raw_.erase(0, *used);
  if (ended_ && !raw_.empty())
    return InvalidArgument("the file is UTF-16, and ends in the middle of a character");
  return absl::OkStatus();
}

absl::Status LineReader::TakeMark() {
  // Such a file can be valid UTF-8, so no later check would stop it from being misread.
  if (raw_.size() > 1 && (raw_[0] == 0) != (raw_[1] == 0)) {
    return InvalidArgument(
        "line 1 holds a zero byte; save the file as UTF-8, or as UTF-16 with a byte order mark");
  }
  encoding_ = EncodingOf(raw_);
  raw_.erase(0, encoding_->mark.size());
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path) {
  constexpr size_t kMaxBytes = size_t{16} << 20U;
  ASSIGN_OR_RETURN(File file, File::Open(path, File::Mode::kRead));
  LineReader reader(std::move(file), kMaxBytes);
  std::string text;
  while (text.size() <= kMaxBytes) {
    const absl::StatusOr<std::optional<std::string>> line = reader.Next();
    if (!line.ok()) return Annotate(line.status(), path.string());
    if (!line->has_value()) return text;
    if (!utf8::IsValid(**line)) {
      return InvalidArgument("{}: line {} is not UTF-8; save the file as UTF-8", path.string(),
                             reader.line_number());
    }
    text.append(**line).push_back('\n');
  }
  return InvalidArgument("{} is larger than the limit of {} bytes", path.string(), kMaxBytes);
}

}  // namespace remora
