// Paths that a user names, which may be missing, or be a folder or a pipe.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>

#include "common/os/file.h"

namespace remora {

// For reading. InvalidArgument if it is anything but a regular file: opening a pipe would wait for its
// writer.
absl::StatusOr<File> OpenRegularFile(const std::filesystem::path& path);

// Zero if there is no such file.
int64_t SizeOnDisk(const std::filesystem::path& path);

}  // namespace remora
