// VS Code's own store of chats. A chat is one JSON document, or a log of changes to one.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>

#include "cli/transcripts/conversation.h"
#include "cli/transcripts/sieve.h"

namespace remora::cli::editors::vscode {

// A chat may also have a transcript, with other ids and times, and both are rewritten under new ids. So in
// either a message is "the third 'yes' of this conversation", which takes a reading from the top.
class MessageIds {
 public:
  std::string Next(const std::string& conversation, const capture::Utterance& message);

 private:
  absl::flat_hash_map<uint64_t, uint64_t> seen_;  // How often each text has occurred.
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
