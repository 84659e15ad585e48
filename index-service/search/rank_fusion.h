// The two orders that look at no standardised score and at no context.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "index-service/search/context.h"
#include "index-service/search/evidence.h"
#include "index-service/search/fusion.h"
#include "index-service/search/query.h"

namespace remora::search {

// The admitted rows, scored by reciprocal rank or by cascade as the query says, in no particular order.
// `admitted` and `votes` are by row; `votes` must start as zeros, and receives the parts of each score.
std::vector<Candidate> ScoreByRank(const Query& query, const Evidence& evidence, const Selection& selection,
                                   std::span<const uint8_t> admitted, std::span<Votes> votes);

}  // namespace remora::search
