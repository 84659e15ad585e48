// What an editor implements that keeps all its conversations in one database.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "cli/transcripts/conversation.h"

namespace remora::cli::capture {

// It never writes, and does not hold up an editor that does.
class ConversationDatabase {
 public:
  struct Entry {
    std::string id;
    std::string revision;  // Changes whenever the conversation does. It holds no text.
  };

  virtual ~ConversationDatabase() = default;

  // Oldest first; only that one, if `id` is given.
  virtual absl::StatusOr<std::vector<Entry>> List(const std::string& id) = 0;

  // Describes the conversation, then adds all its turns that stand, and calls `after_message` between
  // messages. Returns the ids of the rows that could not be read.
  virtual absl::StatusOr<std::vector<std::string>> Read(const std::string& id, Conversation& conversation,
                                                        absl::FunctionRef<absl::Status()> after_message) = 0;
};

}  // namespace remora::cli::capture
