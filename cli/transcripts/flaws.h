// What is wrong with single records of a file that is otherwise read.
#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/transcripts/value.h"

namespace remora::cli::capture {

// Keeps the first few, and counts the rest. A reading knows only positions, since it may start in the middle:
// lines are counted when a flaw is put into words, by reading the file again up to there.
class Flaws {
 public:
  explicit Flaws(std::filesystem::path file) : file_(std::move(file)) {}

  // Says where in the file's text the next flaw is. Of several in one place, the first counts.
  void MoveTo(uint64_t position) { position_ = position; }
  void Add(std::string cause);
  // The time that `value` gives. One that is there but cannot be read is a flaw.
  std::optional<absl::Time> TimeOf(Value value);
  void Clear();

  // "line 7", with the byte if that is far into the line.
  std::string PlaceOf(uint64_t position) const;
  // Each names the file, the line and the cause.
  std::vector<absl::Status> Problems() const;

 private:
  struct Flaw {
    uint64_t position;
    std::string cause;
  };

  std::filesystem::path file_;
  uint64_t position_ = 0;
  std::optional<uint64_t> last_;  // The position of the latest, kept or not.
  std::vector<Flaw> kept_;
  int64_t omitted_ = 0;
};

// The problem of a Markdown note whose date is `spelling`.
absl::Status UnreadDate(const std::filesystem::path& file, int64_t line, std::string_view spelling);

}  // namespace remora::cli::capture
