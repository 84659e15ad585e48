#include "cli/editors/support.h"

#include <absl/strings/str_split.h>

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

bool AnyRecord(const fs::path& transcript, const Selection& members,
               absl::FunctionRef<bool(Value)> is_wanted) {
  Skips ignored;
  return absl::IsCancelled(
      ForEachRecord(transcript, Framing::kLines, members, ignored, [&](Value line, uint64_t /*position*/) {
        return is_wanted(line) ? absl::CancelledError("the rest is not needed") : absl::OkStatus();
      }));
}

std::string OpeningText(const fs::path& transcript, std::string_view member) {
  constexpr int kOpeningLines = 20;
  std::string text;
  int lines = 0;
  AnyRecord(transcript, {member}, [&](Value value) {
    for (const absl::string_view key : absl::StrSplit(absl::string_view(member.data(), member.size()), '.'))
      value = value[std::string_view(key.data(), key.size())];
    text = value.text();
    return !text.empty() || ++lines == kOpeningLines;
  });
  return text;
}

}  // namespace remora::cli::editors
