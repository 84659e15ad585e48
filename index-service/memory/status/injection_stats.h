// What injected memory costs, and how each lesson has fared.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/sums/injection_sums.h"

namespace remora::memory {

struct InjectionStats {
  struct Conversation {
    storage::ConversationCost cost;
    std::string title;
  };
  // A current memory or candidate that has a `when`, or is a rule, a preference, a decision or a warning.
  struct Lesson {
    storage::Memory memory;  // With only the start of its text.
    storage::MemoryUse use;
  };
  struct Lessons {
    int64_t count = 0;
    std::vector<Lesson> first;
  };

  std::optional<absl::Time> since;
  storage::InjectedTokens tokens;
  int64_t conversations = 0;
  int64_t median_tokens = 0;
  std::vector<Conversation> costliest;
  Lessons given_most;
  Lessons never_given;  // Oldest first.
  Lessons corrected_again;
};

// Of the conversations in `project`, and of its lessons and the global ones; or of all. A lesson's use is
// counted in every project. Each list has at most `limit` entries.
absl::StatusOr<InjectionStats> GetInjectionStats(Core& core, const std::string& agent,
                                                 const std::optional<std::string>& project, size_t limit);

}  // namespace remora::memory
