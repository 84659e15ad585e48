#pragma once

#include <vector>

#include "cli/base/command.h"

namespace remora::cli::files {

void AddFilesCommand(CLI::App& app, std::vector<Command>& commands);

}  // namespace remora::cli::files
