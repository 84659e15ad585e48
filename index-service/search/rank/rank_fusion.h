// The two orders that look at no standardised score and at no context.
#pragma once

#include <span>
#include <vector>

#include "index-service/search/channels/candidate.h"
#include "index-service/search/channels/evidence.h"
#include "index-service/search/channels/query.h"

namespace remora::search {

// The admitted contenders, scored by reciprocal rank or by cascade as the query says, in no particular order.
// The parts of each score replace its votes.
std::vector<Candidate> ScoreByRank(const Query& query, std::span<Contender> contenders);

}  // namespace remora::search
