// Files that a person's editor may save at any moment, and that we write too.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include "common/os/file.h"

namespace remora {

// Differs after every write to the file, or replacement of it. Empty if there is no such file.
std::string FileVersion(const std::filesystem::path& path);

// File::TryLock, over and over. Returns false if `patience` runs out first.
bool AwaitLock(const File& file, absl::Duration patience);

// Waits until no other program of ours is editing `path`, and keeps them from it until the result is closed.
absl::StatusOr<File> AwaitTurnToEdit(const std::filesystem::path& path);

// Whether some process has the file open for writing. False where the file system cannot tell.
bool IsBeingWritten(const std::filesystem::path& path);

// Durably makes `bytes` the file's content, if that is still `expected`, or if without `expected` there is
// still no file. Returns whether it did, which it does not while the file is being written. It keeps the
// file's permissions. `scratch` is a path of the caller's own on the same file system.
absl::StatusOr<bool> ReplaceIfUnchanged(const std::filesystem::path& path,
                                        const std::optional<std::string>& expected, std::string_view bytes,
                                        const std::filesystem::path& scratch);

absl::StatusOr<bool> RemoveIfUnchanged(const std::filesystem::path& path, std::string_view expected,
                                       const std::filesystem::path& scratch);

}  // namespace remora
