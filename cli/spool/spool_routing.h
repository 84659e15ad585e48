// Entries that are in no store's spool yet, and how they get into one.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <vector>

#include "common/settings/settings.h"

namespace remora::cli::capture {

// Those of SpoolForLater, and those from before entries named their spool.
std::vector<std::filesystem::path> UnroutedEntries(const Settings& settings);

// Puts one of them into its spool, unless the settings keep it out. `file` stays. If no hook may ever come
// for that spool, returns the settings with which the caller must drain it. DataLoss: `file` is damaged.
absl::StatusOr<std::optional<Settings>> RouteEntry(const Settings& settings,
                                                   const std::filesystem::path& file);

}  // namespace remora::cli::capture
