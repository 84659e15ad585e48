#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

#include "common/os/process.h"

namespace remora {

// Runs `command` in place of this process, as a shell's `exec` would: a bare name is looked for on PATH.
// Returns only if that fails.
absl::Status ReplaceProcess(std::vector<std::string> command, const Environment& environment);

}  // namespace remora
