// The channel that compares vectors.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "index-service/search/row.h"
#include "index-service/search/row_table.h"
#include "index-service/search/vector_index.h"

namespace remora::search {

// By row; each is that of the row's closest vector. Empty if the query has no usable vector.
struct MeaningScores {
  // Absolute evidence, for the gate. NaN for a row that is not selected or awaits its vector.
  std::vector<float> cosine;
  // The cosine once the scope's centroid is taken from both sides, for ranking: what every row has in
  // common then counts for nothing.
  std::vector<float> centred;

  bool Has(Row row) const { return !cosine.empty() && !std::isnan(cosine[row]); }
};

MeaningScores ScoreMeaning(std::span<const float> query, const VectorIndex& vectors, const RowTable& rows,
                           const Selection& selection);

}  // namespace remora::search
