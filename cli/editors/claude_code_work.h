// The commands, edits and to-dos in Claude Code's transcripts.
#pragma once

#include <string_view>

#include "cli/transcripts/conversation.h"
#include "cli/transcripts/sieve.h"

namespace remora::cli::editors::claude_code {

// What the two functions below need of a line.
capture::Selection CallMembers();
capture::Selection ResultMembers();

// `block` is a part of a reply. `file` is the one that it edits, if that is a part of the project.
void ReadCall(capture::Value block, std::string_view file, capture::Conversation& conversation);
void ReadCallResults(capture::Value line, capture::Conversation& conversation);

}  // namespace remora::cli::editors::claude_code
