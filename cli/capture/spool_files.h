// The spool's files, for the hooks' side and the worker's.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <vector>

#include "cli/capture/spool.h"

namespace remora::cli::capture {

// The worker renames an entry before it reads it. What it later removes is then never a hook's newer one.
inline constexpr std::string_view kFreshEntry = ".new";
inline constexpr std::string_view kTakenEntry = ".taken";

struct SpooledEntry {
  SpoolEntry entry;
  std::filesystem::path store;  // Of the hook, since several stores can share a home.
};

// The entries with this extension, by name.
std::vector<std::filesystem::path> SpoolFiles(const Settings& settings, std::string_view extension);

absl::StatusOr<SpooledEntry> ReadSpoolFile(const std::filesystem::path& file);

// The lock that the one worker holds; nullopt if somebody has it.
absl::StatusOr<std::optional<File>> LockSpool(const Settings& settings);

}  // namespace remora::cli::capture
