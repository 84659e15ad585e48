#pragma once

#include "cli/base/command.h"

namespace remora::cli {

// Sorts the commands of `app` into groups, and gives each its examples. Call it once they have all been
// added.
void ArrangeHelp(CLI::App& app);

}  // namespace remora::cli
