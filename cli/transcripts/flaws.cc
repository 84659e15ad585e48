#include "cli/transcripts/flaws.h"

#include <algorithm>
#include <memory>

#include "cli/transcripts/input.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

constexpr size_t kMostKept = 5;

std::string NotADate(std::string_view spelling) {
  constexpr size_t kLongestQuote = 40;
  return fmt::format("\"{}\" is not a date like 2026-03-01", utf8::Prefix(spelling, kLongestQuote));
}

}  // namespace

void Flaws::Add(std::string cause) {
  if (std::exchange(last_, position_) == position_) return;
  if (kept_.size() < kMostKept) {
    kept_.push_back({.position = position_, .cause = std::move(cause)});
  } else {
    ++omitted_;
  }
}

std::optional<absl::Time> Flaws::TimeOf(Value value) {
  const std::optional<absl::Time> time = value.time();
  const std::string spelling =
      value.number() != 0 ? fmt::format("{}", value.number()) : std::string(value.text());
  if (!time && !spelling.empty()) Add(NotADate(spelling) + ", so a time near it was used");
  return time;
}

void Flaws::Clear() {
  kept_.clear();
  omitted_ = 0;
}

std::string Flaws::PlaceOf(uint64_t position) const {
  constexpr uint64_t kFar = 1000;  // Chat exports are often a single line.
  const absl::StatusOr<std::unique_ptr<Input>> input = Input::Open(file_);
  int64_t line = 1;
  uint64_t line_start = 0;
  for (uint64_t done = 0; done < position;) {
    const std::string_view piece = input.ok() ? (*input)->Read().value_or("").substr(0, position - done) : "";
    if (piece.empty()) return fmt::format("byte {}", position + 1);  // The file has changed meanwhile.
    line += std::ranges::count(piece, '\n');
    if (const size_t last = piece.rfind('\n'); last != std::string_view::npos) line_start = done + last + 1;
    done += piece.size();
  }
  if (position - line_start < kFar) return fmt::format("line {}", line);
  return fmt::format("line {}, byte {}", line, position - line_start + 1);
}

std::vector<absl::Status> Flaws::Problems() const {
  std::vector<absl::Status> problems;
  problems.reserve(kept_.size() + 1);
  for (const Flaw& flaw : kept_)
    problems.push_back(InvalidArgument("{}: {}: {}", file_.string(), PlaceOf(flaw.position), flaw.cause));
  if (omitted_ > 0) problems.push_back(InvalidArgument("{}: and {} more", file_.string(), omitted_));
  return problems;
}

absl::Status UnreadDate(const std::filesystem::path& file, int64_t line, std::string_view spelling) {
  return InvalidArgument("{}: line {}: {}, so the file's time was used", file.string(), line,
                         NotADate(spelling));
}

}  // namespace remora::cli::capture
