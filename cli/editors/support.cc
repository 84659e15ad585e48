#include "cli/editors/support.h"

#include <nlohmann/json.hpp>

namespace remora::cli::editors {

fs::path SettingsFolder(const Environment& environment, std::string_view variable,
                        const std::string& fallback) {
  std::error_code ignored;
  return (fs::absolute(ConfiguredFolder(environment, variable, fallback), ignored) / "")
      .lexically_normal()
      .parent_path();
}

fs::path ConfigFolder(const Environment& environment) {
  return SettingsFolder(environment, "XDG_CONFIG_HOME", "~/.config");
}

Json ValueIn(const fs::path& file, const setup::KeyPath& path) {
  const absl::StatusOr<std::unique_ptr<setup::Document>> document = setup::ReadDocument(file);
  return document.ok() ? (*document)->Get(path).value_or(Json()) : Json();
}

}  // namespace remora::cli::editors
