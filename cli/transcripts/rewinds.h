// Finds what a user has rewound, in a transcript whose records each name their parent.
//
// Most forks in such a tree undo nothing: parallel tool calls, retried requests and compactions make them
// too. So being off the path to the last record proves nothing. A rewind is a prompt that answers the same
// message as an earlier prompt did, and it undoes that prompt and all that was written since.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "cli/transcripts/conversation.h"

namespace remora::cli::capture {

// For one pass over one transcript. Its memory is bounded: it knows only the latest records, of which there
// are far more than a model's context holds.
class Rewinds {
 public:
  enum class Kind : uint8_t {
    kPrompt,   // Typed by the user.
    kCommand,  // Likewise, but it may be handled without the model, and so is no proof of a rewind.
    kMessage,  // Any other that a prompt can answer.
    kAside,    // What follows it answers whatever it follows.
  };

  explicit Rewinds(bool from_start) : from_start_(from_start) {}

  // Call for each record, in order. `keys` are those of the turns that it made. Retracts what the record
  // undoes. Returns false if that may lie before the start of this pass.
  bool Add(Kind kind, Value id, Value parent, std::vector<std::string> keys, Conversation& conversation);
  // Whether the record has been added before: a resume or a compaction may write one again.
  bool Knows(Value id) const;

 private:
  struct Record {
    uint64_t id = 0;
    uint64_t answers = 0;  // For a prompt or a command that stands; otherwise 0.
    std::vector<std::string> keys;
  };

  uint64_t Answered(Value parent) const;
  void UndoAnswerTo(uint64_t message, Conversation& conversation);

  const bool from_start_;
  bool begun_ = false;
  uint64_t latest_message_ = 0;
  uint64_t root_ = 1;     // What a prompt without a parent answers.
  bool chained_ = false;  // The record before had a parent.
  std::deque<Record> records_;
  absl::flat_hash_map<uint64_t, uint64_t> messages_;  // For each of `records_`: what its children answer.
};

}  // namespace remora::cli::capture
