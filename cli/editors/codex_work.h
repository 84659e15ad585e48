// The commands, edits and plans in Codex's transcripts. A call may be there as the model saw it, as an event,
// or as both. Those that a script made in code mode are there only as events.
#pragma once

#include <optional>

#include "cli/transcripts/conversation.h"
#include "cli/transcripts/sieve.h"

namespace remora::cli::editors::codex {

// What the two functions below need of a line, and what they need besides while a call is awaited.
capture::Selection WorkMembers();
capture::Selection ResultMembers();

// `event` is the payload of an event, or its item if it has one.
void ReadWorkEvent(capture::Value event, std::optional<absl::Time> time, capture::Conversation& conversation);
void ReadWorkItem(capture::Value item, std::optional<absl::Time> time, capture::Conversation& conversation);

}  // namespace remora::cli::editors::codex
