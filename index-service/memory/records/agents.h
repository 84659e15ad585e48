// What belongs to an agent as a whole: its profile, and the sum of its data.
#pragma once

#include <string>
#include <tuple>

#include "index-service/memory/core/core.h"

namespace remora::memory {

// Empty if the agent has none.
absl::StatusOr<std::string> GetProfile(Core& core, const std::string& agent);

// Replaces the profile, in a way that can be undone. Returns false for blank text, which keeps the old one.
absl::StatusOr<bool> UpdateProfile(Core& core, const Call& call, const std::string& agent,
                                   std::string_view text);

struct ErasedCounts {
  int64_t memories = 0;
  int64_t episodes = 0;
  int64_t profiles = 0;
  int64_t pending_tasks = 0;
  int64_t locked = 0;  // Among the memories.

  auto ReceiptFields() { return std::tie(memories, episodes, profiles, pending_tasks, locked); }
};

// FailedPrecondition: some memories are locked and `include_locked` is not set; nothing was deleted.
absl::StatusOr<ErasedCounts> DeleteAgentData(Core& core, const Call& call, const std::string& agent,
                                             bool include_locked);

}  // namespace remora::memory
