// The part of a recall that reads the store.
#pragma once

#include "index-service/memory/recall/recall.h"
#include "index-service/storage/tables/record_filter.h"

namespace remora::memory {

// The query's agent, project and channel. A source is not part of it.
storage::RecordFilter ScopeFilter(const RecallQuery& query);

// What the embedder made of a query.
struct QueryMeaning {
  Embedded embedded;  // One vector, or none.
  std::optional<float> fluency = 1;
};

// Everything but the embedder's advisory, from one snapshot.
absl::StatusOr<RankedRows> RankInSnapshot(Core& core, storage::Connection& snapshot, const RecallQuery& query,
                                          const QueryMeaning& meaning, absl::Time deadline);

}  // namespace remora::memory
