// Standardised score fusion: the channels' scores become one, in standard deviations from the scope's mean.
#pragma once

#include <string_view>
#include <vector>

#include "index-service/search/evidence.h"
#include "index-service/search/row.h"

namespace remora::search {

// The meaning channel's share of the fused score. Words deserve more trust the more of the query one row
// holds, and the model deserves less outside the Latin script, of which small English models know little.
float MeaningWeight(float best_coverage, float latin_share);

// What each channel adds to a row's fused score.
struct Votes {
  float words = 0;
  float meaning = 0;
  float exact = 0;

  float Sum() const { return words + meaning + exact; }
};

// By row; 0 for those not selected. Unless null, `votes` has a place for each row, and is filled in.
std::vector<float> Fuse(std::string_view query, const Evidence& evidence, const Selection& selection,
                        std::vector<Votes>* votes = nullptr);

}  // namespace remora::search
