// Standardised score fusion: the channels' scores become one, in standard deviations from the scope's mean.
#pragma once

#include <vector>

#include "index-service/search/evidence.h"
#include "index-service/search/row.h"

namespace remora::search {

// The meaning channel's share of the fused score. It falls as the query's cosine with the average row rises
// past `min_similarity`: a model that calls everything related, as one does in a language that it was not
// taught, cannot tell the rows apart.
float MeaningWeight(float background, float min_similarity);

// By row; 0 for those not selected.
std::vector<float> Fuse(const Evidence& evidence, const Selection& selection, float min_similarity);

}  // namespace remora::search
