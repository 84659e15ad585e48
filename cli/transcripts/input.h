#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace remora::cli::capture {

// A file's text, a piece at a time. The file may be UTF-8, UTF-16 with a byte order mark, or zstd.
class Input {
 public:
  static absl::StatusOr<std::unique_ptr<Input>> Open(const std::filesystem::path& path);
  virtual ~Input() = default;

  // The next piece, valid until the next call; empty at the end.
  virtual absl::StatusOr<std::string_view> Read() = 0;

  // Whether positions in the text are positions in the file. Only then do Seek and Fingerprint work.
  virtual bool is_plain() const { return false; }
  virtual void Seek(uint64_t /*position*/) {}
  // A hash of both ends of the file's first `length` bytes, to tell an appended file from a rewritten one.
  virtual uint64_t Fingerprint(uint64_t /*length*/) { return 0; }
};

// Whether the file's text has `bytes` in about its first `length`. Far quicker than reading its records.
bool FileHolds(const std::filesystem::path& path, std::string_view bytes, int64_t length);

// The first bytes of a regular file.
absl::StatusOr<std::string> ReadMagic(const std::filesystem::path& path);

}  // namespace remora::cli::capture
