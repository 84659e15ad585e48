// The command line that every program shares: settings as flags, --version, and the manual page.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "common/settings/settings.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own.
class App;
}  // namespace CLI

namespace remora {

// Offers every setting but the secrets as a flag: DB_PATH is --db-path. Those given are put in `flags`,
// which must outlive the parse. Also adds --version, and a hidden --manual-page that prints the help as roff.
void AddSettingFlags(CLI::App& app, SettingValues& flags);

// Loads the settings of this process, and prints their warnings to standard error. Also copies the flags into
// the environment, so that a service that this process starts inherits them. Call before starting threads.
absl::StatusOr<Settings> LoadProcessSettings(std::string_view program, const SettingValues& flags);

// Prints a failure to standard error, and returns the exit status for `status`.
int ExitStatus(std::string_view program, const absl::Status& status);

}  // namespace remora
