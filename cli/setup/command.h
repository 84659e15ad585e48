#pragma once

#include <vector>

#include "cli/base/command.h"

namespace remora::cli::setup {

// Adds `remora setup`.
void AddSetupCommand(CLI::App& app, std::vector<Command>& commands);

}  // namespace remora::cli::setup
