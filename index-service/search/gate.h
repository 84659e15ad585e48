#pragma once

#include <cstdint>
#include <vector>

#include "index-service/search/evidence.h"
#include "index-service/search/query.h"
#include "index-service/search/row.h"

namespace remora::search {

// By row: whether it has evidence enough to be returned. The gate reads absolute evidence and no standardised
// score, since even among unrelated rows one stands out. A literal match always passes.
std::vector<uint8_t> Admit(const Evidence& evidence, const Selection& selection, Precision precision,
                           float min_similarity);

}  // namespace remora::search
