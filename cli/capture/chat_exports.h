// The conversations.json of a claude.ai or ChatGPT export: a list with one record for each conversation.
#pragma once

#include "cli/transcripts/conversation.h"
#include "cli/transcripts/records.h"

namespace remora::cli::capture {

struct ChatService {
  std::string_view name;  // Also the project of its conversations.
  Selection selection;
  // Editing a message starts a branch. Only the current one is read.
  void (*read)(Value record, Conversation& conversation);
};

const ChatService& ClaudeAi();
const ChatService& ChatGpt();

}  // namespace remora::cli::capture
