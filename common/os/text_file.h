// Reads text files in UTF-8, or in UTF-16 with a byte order mark, with any line endings.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "common/os/encoding.h"
#include "common/os/file.h"

namespace remora {

// Reads a text file line by line, as UTF-8, in constant memory. Validating the text is the caller's job.
class LineReader {
 public:
  LineReader(File file, size_t max_line_bytes) : file_(std::move(file)), max_line_bytes_(max_line_bytes) {}

  // The next line without its ending, or nullopt at the end.
  // InvalidArgument: the line is over the limit, or the file is UTF-16 that is malformed or has no mark.
  absl::StatusOr<std::optional<std::string>> Next();

  // Of the line last returned, from 1.
  int64_t line_number() const { return line_number_; }

 private:
  absl::Status Refill();
  absl::Status TakeMark();

  File file_;
  size_t max_line_bytes_;
  std::optional<Encoding> encoding_;  // Known once the first bytes are read.
  std::string raw_;                   // Read, but not yet decoded.
  std::string text_;                  // Decoded; the part from `start_` has not been returned.
  size_t start_ = 0;
  bool ended_ = false;
  int64_t line_number_ = 0;
};

// A whole configuration file, as UTF-8 with LF endings.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path);

}  // namespace remora
