// The commands, edits and to-dos in Copilot CLI's transcripts.
#pragma once

#include <optional>

#include "cli/transcripts/conversation.h"

namespace remora::cli::editors::copilot_cli {

// `data` is that of a tool's start, and of its completion.
void ReadCall(capture::Value data, capture::Conversation& conversation);
void ReadCallResult(capture::Value data, std::optional<absl::Time> time, capture::Conversation& conversation);

}  // namespace remora::cli::editors::copilot_cli
