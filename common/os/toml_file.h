#pragma once

#include <absl/status/statusor.h>
#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string_view>

#include "common/os/text_file.h"
#include "common/status.h"

namespace remora {

// toml++ limits the nesting of values but not of dotted keys, so a very long key would overflow the stack.
inline absl::Status CheckTomlDepth(std::string_view text) {
  constexpr int kMostDots = 2048;
  size_t line = 1;
  int dots = 0;
  for (const char symbol : text) {
    if (symbol == '\n') {
      ++line;
      dots = 0;
    } else if (symbol == '.' && ++dots > kMostDots) {
      return InvalidArgument("line {} has more than the limit of {} dots", line, kMostDots);
    }
  }
  return absl::OkStatus();
}

// Nullopt if there is no such file. A syntax error names the file and the line.
inline absl::StatusOr<std::optional<toml::table>> ReadTomlFile(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (absl::IsNotFound(text.status())) return std::nullopt;
  RETURN_IF_ERROR(text.status());
  RETURN_IF_ERROR(Annotate(CheckTomlDepth(*text), path.string()));
  try {
    return std::optional<toml::table>(toml::parse(*text));
  } catch (const toml::parse_error& error) {
    return InvalidArgument("{}: line {} is not valid TOML, in which text needs quotes ({})", path.string(),
                           error.source().begin.line, error.description());
  }
}

}  // namespace remora
