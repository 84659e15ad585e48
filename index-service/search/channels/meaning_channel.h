// The channel that compares vectors.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "index-service/search/channels/standardizer.h"
#include "index-service/search/index/fixed_vector.h"
#include "index-service/search/index/row_table.h"
#include "index-service/search/index/sign_index.h"
#include "index-service/search/index/vector_index.h"

namespace remora::search {

// Each is that of the row's closest vector.
struct Closeness {
  float cosine = -1;  // Absolute evidence, for the gate.
  // The cosine once the scope's centroid is taken from both sides, for ranking: what every row has in
  // common then counts for nothing.
  float centred = -1;
};

// For one query. `vectors` must outlive it.
class MeaningChannel {
 public:
  MeaningChannel(std::span<const float> query, const VectorIndex& vectors, const RowTable& rows,
                 const Selection& selection);

  // False if the query has no usable vector, or no selected row has one.
  bool usable() const { return !query_.empty(); }

  // For each of `rows`; unset for one that awaits its vector.
  std::vector<std::optional<Closeness>> Score(std::span<const Row> rows) const;

  // Of the centred cosines in scope.
  Moments CentredMoments() const;

  // The rows from which the scope's statistics are taken: all of a small scope.
  std::span<const Row> sample() const { return sample_; }

  SignScan Scan(const SignIndex& signs) const { return signs.Scan(query_, centroid_, vectors_.width()); }

 private:
  const VectorIndex& vectors_;
  FixedVector query_;
  std::vector<Row> sample_;
  FixedVector centroid_;
};

}  // namespace remora::search
