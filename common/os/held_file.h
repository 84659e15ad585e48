// A file that is followed by its descriptor, so that it is still known after it has been moved or deleted.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "common/os/file.h"

namespace remora {

// Thread-safe. Destroying it drops the process's POSIX locks on the file, as any close does.
class HeldFile {
 public:
  struct Facts {
    int64_t size = 0;
    int64_t written_ns = 0;
    bool deleted = false;  // No folder has it any longer.
  };

  // Creates it with mode 0600 if it is missing.
  static absl::StatusOr<HeldFile> Open(const std::filesystem::path& path);

  // Excludes every other HeldFile of this file, under whatever name, until this one is destroyed. It does not
  // meet SQLite's locks, as flock would on NFS.
  bool TryClaim() const;

  // Whether `path` is this file itself, and not a link to it.
  bool IsAt(const std::filesystem::path& path) const;

  absl::StatusOr<Facts> Inspect() const;

  // Fewer than `size` bytes only at the end of the file.
  absl::StatusOr<std::string> ReadAt(int64_t offset, size_t size) const;

 private:
  HeldFile(File file, std::filesystem::path path, FileIdentity identity)
      : file_(std::move(file)), path_(std::move(path)), identity_(identity) {}

  File file_;
  std::filesystem::path path_;
  FileIdentity identity_;
};

}  // namespace remora
