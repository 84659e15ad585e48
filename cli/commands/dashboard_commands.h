#pragma once

#include <vector>

#include "cli/base/command.h"

namespace remora::cli::dashboard {

// `remora ui` and `remora eval`.
void AddCommands(CLI::App& app, std::vector<Command>& commands);

}  // namespace remora::cli::dashboard
