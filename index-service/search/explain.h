#pragma once

#include <span>

#include "index-service/search/candidate.h"
#include "index-service/search/evidence.h"
#include "index-service/search/explanation.h"

namespace remora::search {

// Retraces a search that returned `chosen`.
Explanation Explain(const Query& query, const RowTable& rows, const Evidence& evidence,
                    std::span<const Candidate> chosen);

}  // namespace remora::search
