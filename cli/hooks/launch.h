#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

#include "cli/base/command.h"

namespace remora::cli::hooks {

// Becomes the agent that `command` starts, with the persona and the briefing in its system prompt or from its
// start hook. `profile` names the persona, unless it is empty. Returns only if the agent cannot be started.
absl::Status Launch(Context context, const std::string& profile, std::vector<std::string> command);

}  // namespace remora::cli::hooks
