#pragma once

#include <optional>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/search/channels/query.h"
#include "index-service/storage/records.h"

namespace remora::memory {

struct Similar {
  storage::Memory memory;
  std::optional<float> cosine;
  float overlap = 0;  // Dice's coefficient of the two texts' terms, numbers aside: from 0 to 1.
};

// The memories in `scope` that say nearly what `text` does, or nearly the opposite: at most `limit`, closest
// first. `embedded` holds the text's vector first, if it has one. The cost does not grow with the store, once
// the agent's index is resident. A stored text finds itself too.
absl::StatusOr<std::vector<Similar>> FindSimilar(Core& core, storage::Connection& snapshot,
                                                 const std::string& agent, const search::Scope& scope,
                                                 std::string_view text, const Embedded& embedded,
                                                 size_t limit);

}  // namespace remora::memory
