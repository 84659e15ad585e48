// The command line that every program shares: settings as flags, --version, and the manual page.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings/settings.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own.
class App;
}  // namespace CLI

namespace remora {

// Offers every setting but the secrets as a flag: DB_PATH is --db-path. Those given are put in `flags`,
// which must outlive the parse. Also adds --version, and a hidden --manual-page that prints the help as roff.
void AddSettingFlags(CLI::App& app, SettingValues& flags);

// The command line of a program without subcommands. It spares each such program the compiling of CLI11.
struct ServerCommandLine {
  struct Switch {
    std::string name;
    bool* given = nullptr;
    std::string help;  // Empty hides it.
  };
  // A hidden option that takes one of `values`.
  struct Choice {
    std::string name;
    std::string* chosen = nullptr;
    std::vector<std::string> values;
  };

  std::string program;
  std::string description;
  std::vector<Switch> switches;
  std::vector<Choice> choices;
  std::vector<std::string> listed_settings;  // Flags that the help shows besides the everyday ones.

  // Fills in the options above, and `flags`. Returns the exit status if the program should end: after a usage
  // error, --help or --version.
  std::optional<int> Parse(int argc, char** argv, SettingValues& flags) const;
};

// Loads the settings of this process, and prints their warnings to standard error. Also copies the flags into
// the environment, so that a service that this process starts inherits them. Call before starting threads.
absl::StatusOr<Settings> LoadProcessSettings(std::string_view program, const SettingValues& flags);

// Prints a failure to standard error, and returns the exit status for `status`.
int ExitStatus(std::string_view program, const absl::Status& status);

}  // namespace remora
