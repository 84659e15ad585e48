// VS Code's own store of chats. A chat is one JSON document, or a log of changes to one.
#pragma once

#include <memory>
#include <string>

#include "cli/transcripts/conversation.h"
#include "cli/transcripts/message_ids.h"
#include "cli/transcripts/sieve.h"

namespace remora::cli::editors::vscode {

// A chat may also have a transcript, which has other ids and times, and spells a reply's links otherwise. So
// in both a prompt is known by its words, and a reply by its place after the prompt.
class ChatIds {
 public:
  void Give(capture::Utterance& message, const std::string& conversation);

 private:
  capture::MessageIds prompts_;
  std::string prompt_;
  int replies_ = 0;
};

class Chat {
 public:
  Chat();
  ~Chat();

  static capture::Selection Members();
  // Whether `record` is a chat, or a line of a chat's log.
  static bool Takes(capture::Value record);

  // A change that leads nowhere is left out.
  void Apply(capture::Value record, capture::Conversation& conversation);
  // Adds the turns that stand. `name` is the conversation's, if the chat has none.
  void AddTurns(const std::string& name, capture::Conversation& conversation) const;

 private:
  std::unique_ptr<client::Json> document_;
};

}  // namespace remora::cli::editors::vscode
