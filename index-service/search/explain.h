#pragma once

#include <span>

#include "index-service/search/context.h"
#include "index-service/search/evidence.h"
#include "index-service/search/explanation.h"
#include "index-service/search/fusion.h"

namespace remora::search {

// Retraces a search that returned `chosen`. `votes` are by row.
Explanation Explain(const Query& query, const RowTable& rows, const Selection& selection,
                    const Evidence& evidence, std::span<const Votes> votes,
                    std::span<const Candidate> chosen);

}  // namespace remora::search
