#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

#include "common/os/process.h"

namespace remora {

// Starts a program in a session of its own, in "/", sharing no descriptor with us. Nobody waits for it, so
// this is for a process that is about to end.
absl::Status StartInBackground(const std::vector<std::string>& command, const Environment& environment);

}  // namespace remora
