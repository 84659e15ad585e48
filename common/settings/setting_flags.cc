#include "common/settings/setting_flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>

#include "common/settings/manual_page.h"
#include "common/status.h"
#include "common/version.h"

namespace remora {

void AddSettingFlags(CLI::App& app, SettingValues& flags) {
  app.set_version_flag("--version", fmt::format("{} {}", app.get_name(), Version()));
  const auto print_manual = [&app] {
    fmt::print("{}", ManualPage(app));
    throw CLI::Success();
  };
  app.add_flag_callback("--manual-page", print_manual)->trigger_on_parse()->group("");
  app.footer(
      "Any setting can be given as a flag: REMORA_EMBEDDING_MODE is --embedding-mode. See docs/settings.md.");
  for (const SettingSpec* spec : AllSettings()) {
    if (spec->secret) continue;  // Other users can read a command line.
    const std::string name(spec->name);
    const bool everyday = name == "HOME" || name == "DB_PATH" || name == "AGENT" || name == "TOOLS";
    app.add_option_function<std::string>(
           "--" + absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", "-"}}),
           [&flags, name](const std::string& text) { flags[name] = text; }, std::string(spec->description))
        ->group(everyday ? "Settings" : "");
  }
}

absl::StatusOr<Settings> LoadProcessSettings(std::string_view program, const SettingValues& flags) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
  for (const auto& [name, value] : flags) setenv(("REMORA_" + name).c_str(), value.c_str(), 1);
  ASSIGN_OR_RETURN(Settings settings, LoadSettings(flags, CurrentEnvironment()));
  for (const std::string& warning : settings.warnings) fmt::print(stderr, "{}: {}\n", program, warning);
  return settings;
}

int ExitStatus(std::string_view program, const absl::Status& status) {
  if (status.ok()) return 0;
  fmt::print(stderr, "{}: {}\n", program, Message(status));
  return 1;
}

}  // namespace remora
