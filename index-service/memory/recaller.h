// The part of a recall that reads the store.
#pragma once

#include "index-service/memory/recall.h"
#include "index-service/storage/record_filter.h"

namespace remora::memory {

// The query's agent, project and channel. A source is not part of it.
storage::RecordFilter ScopeFilter(const RecallQuery& query);

// Everything but the advisory, from one snapshot. `embedded` holds the query's vector, if it has one.
absl::StatusOr<RankedRows> RankInSnapshot(Core& core, storage::Connection& snapshot, const RecallQuery& query,
                                          const Embedded& embedded);

}  // namespace remora::memory
