#pragma once

#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/text/statements/statements.h"

namespace remora::memory {

// Finds statements with the store's model, for one call. Once the model has not answered in time, cue words
// decide alone. Never use it inside a transaction.
class StatementFinder {
 public:
  StatementFinder(Core& core, const Call& call) : core_(core), deadline_(call.deadline) {}

  std::vector<text::Statement> Find(const text::Exchange& exchange);

 private:
  Core& core_;
  const absl::Time deadline_;
  bool has_failed_ = false;
};

// The conversation's latest turn before `time`, if that is the agent's.
absl::StatusOr<std::string> ReplyBefore(storage::Connection& snapshot, const std::string& agent,
                                        const std::string& conversation, absl::Time time);

}  // namespace remora::memory
