#pragma once

#include <absl/status/statusor.h>
#include <toml++/toml.h>

#include <filesystem>
#include <optional>

#include "common/status.h"
#include "common/text_file.h"

namespace remora {

// Nullopt if there is no such file. A syntax error names the file and the line.
inline absl::StatusOr<std::optional<toml::table>> ReadTomlFile(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (absl::IsNotFound(text.status())) return std::nullopt;
  RETURN_IF_ERROR(text.status());
  try {
    return std::optional<toml::table>(toml::parse(*text));
  } catch (const toml::parse_error& error) {
    return InvalidArgument("{}: line {} is not valid TOML, in which text needs quotes ({})", path.string(),
                           error.source().begin.line, error.description());
  }
}

}  // namespace remora
