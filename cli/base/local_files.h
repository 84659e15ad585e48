// Finding other programs' folders, and writing small files of our own.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "common/os/process.h"

namespace remora::cli {

// The folder that `variable` names, unless it is unset or empty; then `fallback`. Either may start with "~".
std::filesystem::path ConfiguredFolder(const Environment& environment, std::string_view variable,
                                       const std::string& fallback);

// Replaces a private file as a whole, durably, and creates any folder that it needs.
absl::Status WritePrivateFile(const std::filesystem::path& path, std::string_view bytes);

// The same without waiting for the disk, which could outlast a hook's deadline. The draft's name starts with
// a dot.
absl::Status WritePrivateFileUnsynced(const std::filesystem::path& path, std::string_view bytes);

}  // namespace remora::cli
