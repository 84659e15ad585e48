// Whether a row says in other words what a query asks for.
//
// The rows that hold a term point one way from the scope's mean. A row that lacks the term but points that
// way too conveys it: "gets 4 retries" conveys "limit". No note about one service conveys another's name,
// which is what tells a reworded fact from its like about something else. A cosine between the two rows
// cannot.
#pragma once

#include <optional>
#include <vector>

#include "index-service/search/evidence.h"

namespace remora::search {

// For one query. Its arguments must outlive it.
class Paraphrases {
 public:
  Paraphrases(const RowTable& rows, const VectorIndex& vectors, const Evidence& evidence)
      : rows_(rows), vectors_(vectors), evidence_(evidence), directions_(evidence.terms.size()) {}

  // How well `row` conveys the term that it conveys least, from 0 to 1. Unknown if it lacks a term that too
  // few rows hold. The row must have a vector.
  std::optional<float> Conveyed(Row row);

  // The cosine of two rows once the scope's mean is taken from both.
  float CentredCosine(Row a, Row b) const;

 private:
  std::vector<float> Centred(Row row) const;
  // Empty if too few rows hold it.
  const std::vector<float>& DirectionOf(size_t term);

  const RowTable& rows_;
  const VectorIndex& vectors_;
  const Evidence& evidence_;
  std::vector<std::optional<std::vector<float>>> directions_;  // By term, once needed.
};

}  // namespace remora::search
