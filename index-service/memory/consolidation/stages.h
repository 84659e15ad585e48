// The stages of planning, in their order.
#pragma once

#include <vector>

#include "index-service/memory/consolidation/draft.h"

namespace remora::consolidation {

// What one pass over the snapshot finds. The lists are of ids, ascending.
struct Survey {
  std::vector<int64_t> candidates;           // Those that hold now.
  std::vector<int64_t> current;              // The curated memories that hold now.
  std::vector<int64_t> about_user;           // Those of `current` that describe the user.
  std::vector<int64_t> ended;                // Short texts that were retired or superseded.
  std::vector<std::vector<int64_t>> copies;  // Sets from `current` that are very likely duplicates.
  uint64_t fingerprint = 0;  // Of all that the other passes go by. Captured turns are no part of it.
};

// Also retires what has expired.
absl::StatusOr<Survey> TakeSurvey(Draft& draft);

absl::Status RetireDuplicates(Draft& draft, const Survey& survey);

// Promotes candidates, and retires those that are repeats or stale.
absl::Status SettleCandidates(Draft& draft, const Survey& survey);

absl::StatusOr<std::vector<Pair>> FindPairs(Draft& draft, const Survey& survey);

}  // namespace remora::consolidation
