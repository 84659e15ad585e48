#include "cli/editors/support.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::vector<std::string> TakeFlag(CommandLine& command, std::string_view flag, std::string_view prefix) {
  std::vector<std::string> values;
  const std::string joined = fmt::format("{}={}", flag, prefix);
  for (auto word = command.begin() + 1; word != command.end() && *word != "--";) {
    if (word->starts_with(joined)) {
      values.push_back(word->substr(joined.size()));
      word = command.erase(word);
    } else if (*word == flag && word + 1 != command.end() && word[1].starts_with(prefix)) {
      values.push_back(word[1].substr(prefix.size()));
      word = command.erase(word, word + 2);
    } else {
      ++word;
    }
  }
  return values;
}

std::string JoinParagraphs(std::vector<std::string> first, std::string_view last) {
  first.emplace_back(last);
  return fmt::format("{}", fmt::join(first, "\n\n"));
}

}  // namespace remora::cli::editors
