#pragma once

#include <set>
#include <string>
#include <vector>

#include "index-service/memory/recall/recall.h"

namespace remora::memory {

struct MergedRecall : RecallResult {
  struct UnusableFields {
    size_t turn = 0;
    std::vector<std::string> fields;
  };

  std::set<std::string> filter_only_roles;  // Of turns that excluded their text but were not merged.
  std::vector<UnusableFields> unusable;     // Fields that were read as absent.
};

// Recalls what the conversation does not already hold, and merges the two by time, oldest first. Rows
// without a time come before all others. `turns` are JSON objects.
absl::StatusOr<MergedRecall> RecallWithContext(Core& core, const Call& call, RecallQuery query,
                                               const std::vector<std::string>& turns);

}  // namespace remora::memory
