// Marking records as wrong or useless, so that they are not injected again.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"

namespace remora::memory {

struct MarkedWrong {
  struct Row {
    RecordRef ref;
    std::string_view what;  // "memory", "candidate", "turn", "episode" or "digest".
    std::string glimpse;
  };

  int64_t run = 0;        // 0 if it has nothing to undo.
  std::vector<Row> rows;  // Without those that were out of use already.
};

// Retires each memory with its copies, each turn with its other pieces and its candidates, and marks each
// episode. All or nothing. NotFound: a ref is not the agent's. FailedPrecondition: one of them is locked.
absl::StatusOr<MarkedWrong> MarkWrong(Core& core, const Call& call, const std::string& agent,
                                      std::span<const std::string> refs);

}  // namespace remora::memory
