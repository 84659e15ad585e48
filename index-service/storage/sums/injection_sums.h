// Reads that sum up one agent's log of injections.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

// By why they were given.
struct InjectedTokens {
  int64_t briefing = 0;
  int64_t prompt = 0;
  int64_t edit = 0;  // Before edits and commands.
  int64_t failure = 0;

  int64_t total() const { return briefing + prompt + edit + failure; }
};

struct ConversationCost {
  std::string conversation;
  absl::Time first;
  absl::Time last;
  InjectedTokens tokens;
};

// Of the conversations that were given anything, costliest first. Unless `project` is empty: of those that
// were captured in it, or were given one of its memories.
absl::StatusOr<std::vector<ConversationCost>> ConversationCosts(Connection& connection,
                                                                std::string_view agent,
                                                                std::string_view project);

struct MemoryUse {
  int64_t given = 0;
  int64_t called_for = 0;  // Of those times, outside a briefing.
  int64_t corrected = 0;
};

// By the memory's id.
absl::StatusOr<absl::flat_hash_map<int64_t, MemoryUse>> MemoryUses(Connection& connection,
                                                                   std::string_view agent);

}  // namespace remora::storage
