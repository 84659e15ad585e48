// What the store holds, and what it still has to do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <functional>
#include "index-service/memory/core/core.h"

namespace remora::memory {

// Selects the agents to report. Null means all of them, and also store-wide tasks.
using AgentFilter = std::function<bool(const std::string&)>;

struct QueueStatus {
  int64_t pending = 0;  // Only work that can run: none for an embedder that is switched off.
  int64_t dead = 0;
  std::string last_error;
};

// For one agent, or for the whole store.
absl::StatusOr<QueueStatus> CountTasks(Core& core, storage::Connection& connection,
                                       const std::optional<std::string>& agent);
absl::StatusOr<QueueStatus> GetQueueStatus(Core& core, const AgentFilter& counts = nullptr);

struct AgentSummary {
  std::string agent;
  int64_t memories = 0;
  int64_t episodes = 0;
};

absl::StatusOr<std::vector<AgentSummary>> SummariseAgents(Core& core, const AgentFilter& counts = nullptr);

}  // namespace remora::memory
