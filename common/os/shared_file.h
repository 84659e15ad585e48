// Safe updates to files that the user's editor may save at any moment.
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

// Retries File::TryLock. Returns false if it has not succeeded within `patience`.
bool AwaitLock(const File& file, absl::Duration patience);

// Locks `path`.lock, which excludes other Remora processes from editing `path` until the result is closed.
absl::StatusOr<File> AwaitTurnToEdit(const std::filesystem::path& path);

// Whether some process has the file open for writing. False where the file system cannot tell.
bool IsBeingWritten(const std::filesystem::path& path);

// Compare-and-swap: durably replaces the file's content with `bytes` if it is still `expected` (nullopt: if
// the file is still missing) and no process is writing it. Returns whether it did. Keeps the file's
// permissions. `scratch` is a path for a temporary file on the same file system.
absl::StatusOr<bool> ReplaceIfUnchanged(const std::filesystem::path& path,
                                        const std::optional<std::string>& expected, std::string_view bytes,
                                        const std::filesystem::path& scratch);

// Likewise removes the file, if its content is still `expected`.
absl::StatusOr<bool> RemoveIfUnchanged(const std::filesystem::path& path, std::string_view expected,
                                       const std::filesystem::path& scratch);

}  // namespace remora
