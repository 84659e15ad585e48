// The first pass over a large scope. It estimates every row's score, from its words and its vector's signs,
// and names the rows that are worth scoring in full.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "index-service/search/index/sign_index.h"
#include "index-service/search/rank/context.h"
#include "index-service/search/rank/fusion.h"

namespace remora::search {

// What the first pass reads. Arrays are indexed by row, or by place in the VectorIndex.
struct ShortlistInput {
  const RowTable& rows;
  const VectorIndex& vectors;
  const Selection& selection;
  const WordScores& words;
  std::span<const Exactness> exact;
  const Fuser& fuser;
  const RowSignals& signals;
  const SignScan* scan = nullptr;  // Null if the query has no usable vector.
  std::span<const Row> sample;     // On which the scan's sums are standardised.
  std::optional<Interval> period;
};

// The best `depth` rows by estimated score: overall, within the period, and among the literal matches, which
// always pass the gate. Also the best on each channel alone, which the gate and the other orders read. A row
// may appear more than once.
std::vector<Row> Shortlist(const ShortlistInput& input, size_t depth);

}  // namespace remora::search
