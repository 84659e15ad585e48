#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "common/settings.h"

namespace remora {

// Reads config.toml: settings by their names in lower case, as `embedding_mode = "none"`. A table's name
// is a prefix, so `mode` under `[embedding]` means the same. A missing file holds no settings.
absl::StatusOr<SettingValues> ReadConfigFile(const std::filesystem::path& path);

}  // namespace remora
