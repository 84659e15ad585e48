// What an editor's transcript reader implements. No editor promises a stable format, so a reader keeps what
// it recognises and counts the rest.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/transcripts/conversation.h"
#include "cli/transcripts/value.h"

namespace remora::cli::capture {

// One pass over one transcript.
class Reader {
 public:
  virtual ~Reader() = default;

  // Returns false if this pass began in the middle, and `record` refers to what came before. The file is then
  // read again from its start.
  virtual bool Read(Value record, Conversation& conversation) = 0;

  // After the last record.
  virtual void Finish(Conversation& /*conversation*/) {}

  // Whether the conversation's state is all that a later pass needs to continue from here.
  virtual bool CanResume() const { return true; }

  // At the end: a reader that may find more in the same records, or null.
  virtual std::unique_ptr<Reader> SecondAttempt() const { return nullptr; }
};

// What a transcript's path says about it. Any part may be empty.
struct PathHints {
  std::filesystem::path folder;  // The conversation's working folder.
  std::string slug;              // The editor's own name for that folder.
  std::string conversation;
  std::vector<std::filesystem::path> other_folders;  // That were open too.
};

}  // namespace remora::cli::capture
