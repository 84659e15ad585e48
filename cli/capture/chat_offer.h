// A chat export has a project of its own, which a recall in a repository does not see unless the user says
// so.
#pragma once

#include <string>

#include "cli/capture/report.h"

namespace remora::cli::capture {

// After an import that added chats: asks at a terminal, and otherwise names the command that shares them.
absl::Status OfferToShareChats(const Context& context, const std::string& agent, const Report& report);

}  // namespace remora::cli::capture
