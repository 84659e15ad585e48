#pragma once

#include <vector>

#include "cli/base/command.h"

namespace remora::cli::hooks {

// Adds `brief`, `persona` and `launch`, and the help of `hook`, which RunIfHook runs.
void AddCommands(CLI::App& app, std::vector<Command>& commands);

}  // namespace remora::cli::hooks
