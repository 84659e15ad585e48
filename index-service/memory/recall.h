#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core.h"
#include "index-service/memory/recalled.h"

namespace remora::memory {

struct RecallQuery {
  std::string agent;
  std::string text;  // Blank: the newest memories.
  search::Scope scope;
  size_t limit = 10;
  bool deep = false;  // One step more lenient.
  bool full_content = false;
  std::vector<std::string> exclude;
};

struct RecallResult {
  std::vector<Recalled> rows;  // The best, or the newest, is last: that is where a model looks hardest.
  std::optional<Advisory> advisory;
  size_t awaiting_vectors = 0;                 // Rows in scope that only words could have found.
  std::optional<int64_t> full_content_budget;  // If it ran out.
};

// Sees every write that was acknowledged before the call. A failing embedder costs the meaning channel,
// and adds an advisory, but never fails the call.
absl::StatusOr<RecallResult> Recall(Core& core, const Call& call, const RecallQuery& query);

}  // namespace remora::memory
