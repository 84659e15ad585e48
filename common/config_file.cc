#include "common/config_file.h"

#include <absl/strings/ascii.h>

#include "common/toml_file.h"

namespace remora {
namespace {

absl::Status Flatten(const toml::table& table, const std::string& prefix, SettingValues& values) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + absl::AsciiStrToUpper(std::string(key.str()));
    if (const auto* inner = node.as_table()) {
      RETURN_IF_ERROR(Flatten(*inner, name + "_", values));
    } else if (const auto* text = node.as_string()) {
      values[name] = text->get();
    } else if (const auto* flag = node.as_boolean()) {
      values[name] = fmt::format("{}", flag->get());
    } else if (const auto* integer = node.as_integer()) {
      values[name] = fmt::format("{}", integer->get());
    } else if (const auto* real = node.as_floating_point()) {
      values[name] = fmt::format("{}", real->get());
    } else {
      return InvalidArgument("line {}: {} must be a string, a number or a boolean", node.source().begin.line,
                             key.str());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SettingValues> ReadConfigFile(const std::filesystem::path& path) {
  SettingValues values;
  ASSIGN_OR_RETURN(const std::optional<toml::table> file, ReadTomlFile(path));
  if (file) RETURN_IF_ERROR(Annotate(Flatten(*file, "", values), path.string()));
  return values;
}

}  // namespace remora
