#pragma once

#include <span>

#include "index-service/search/channels/candidate.h"
#include "index-service/search/channels/evidence.h"
#include "index-service/search/channels/explanation.h"

namespace remora::search {

// Retraces a search that returned `chosen`.
Explanation Explain(const Query& query, const RowTable& rows, const Evidence& evidence,
                    std::span<const Candidate> chosen);

}  // namespace remora::search
