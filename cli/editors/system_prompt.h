// How an agent's command line adds to its system prompt.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "cli/editors/hook_host.h"
#include "common/os/process.h"

namespace remora::cli::hooks {

// InvalidArgument: `program` is no agent that has a way to do it.
absl::StatusOr<Host> AgentOf(const std::string& program);

// `command`, changed to append `text`. Both agents keep only one such text, so the user's own is taken from
// wherever it was given, and put first.
// FailedPrecondition: the user's own could be lost, so `command` should run as it is.
absl::StatusOr<std::vector<std::string>> AppendToSystemPrompt(Host agent, std::vector<std::string> command,
                                                              std::string_view text,
                                                              const Environment& environment);

}  // namespace remora::cli::hooks
