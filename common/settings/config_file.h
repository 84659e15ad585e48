#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace remora {

struct ConfigEntry {
  std::string name;  // The setting's name: "EMBEDDING_MODE".
  std::string text;
  int64_t line = 0;
};

// Reads config.toml: settings by their names in lower case, as `embedding_mode = "none"`. A table's name
// is a prefix, so `mode` under `[embedding]` means the same. A missing file holds no settings.
absl::StatusOr<std::vector<ConfigEntry>> ReadConfigFile(const std::filesystem::path& path);

// The settings on those lines of the file that are sound by themselves.
std::vector<ConfigEntry> SalvageConfigFile(const std::filesystem::path& path);

}  // namespace remora
