#pragma once

#include <vector>

#include "cli/base/command.h"

namespace remora::cli {

// Adds `brief`, `persona` and `launch`, and the help of `hook`, which RunIfHook runs.
void AddBriefingCommands(CLI::App& app, std::vector<Command>& commands);

}  // namespace remora::cli
