// The signal that puts a newer fact above the one it updates. The old fact often matches better, since it
// states plainly what the new one only amends, so a recency bonus large enough to help would harm other
// queries.
#pragma once

#include <span>

#include "index-service/search/channels/candidate.h"
#include "index-service/search/channels/evidence.h"
#include "index-service/search/index/row_table.h"
#include "index-service/search/index/vector_index.h"

namespace remora::search {

// Raises each of `leaders`, which come best first, just above the best of them that it updates.
void LiftUpdates(std::span<Candidate> leaders, const RowTable& rows, const VectorIndex& vectors,
                 const Evidence& evidence, const Query& query, const Selection& selection);

}  // namespace remora::search
