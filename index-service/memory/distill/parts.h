// Conversations in parts of a size that a model reads well.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/distill/passages.h"

namespace remora::distill {

struct Part {
  std::string conversation;
  int64_t first = 0;  // The ids of its first and last turns.
  int64_t last = 0;
};

struct UnreadPart {
  Part part;
  std::string project;
  absl::Time time;
  size_t bytes = 0;
};

// Of what was said in `project`, or in any, from `since` on: the newest conversation first.
absl::StatusOr<std::vector<UnreadPart>> ListUnreadParts(memory::Core& core, const std::string& agent,
                                                        const std::optional<std::string>& project,
                                                        std::string_view since);

// Empty if it has all been erased.
absl::StatusOr<std::vector<Passage>> PassagesOf(memory::Core& core, storage::Connection& connection,
                                                const std::string& agent, const Part& part);

struct Reading {
  std::vector<Passage> passages;
  std::vector<std::string> known;  // The newest lessons that hold there.
};

absl::StatusOr<Reading> ReadPart(memory::Core& core, const std::string& agent, const Part& part);

}  // namespace remora::distill
