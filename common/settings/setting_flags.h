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
// which must outlive the parse. Also adds --version.
void AddSettingFlags(CLI::App& app, SettingValues& flags);

// Loads the settings of this process, and prints their warnings to standard error. The flags join the
// environment, which is how a service that this process starts gets them. Call before starting threads.
absl::StatusOr<Settings> LoadProcessSettings(std::string_view program, const SettingValues& flags);

// Prints a failure to standard error, and returns the exit status for `status`.
int ExitStatus(std::string_view program, const absl::Status& status);

// What `--help` says of a program and each of its commands, in roff, for man(1).
std::string ManualPage(const CLI::App& app);

}  // namespace remora
