// Whether a row says in other words what a query asks for.
//
// The notes that hold a term point one way from the mean of all. One that lacks the term but points that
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

  // Whether a row is in scope, has a vector, and was stored on its own. Turns would drown what notes mean by
  // a term, so only notes are counted, and only they may be asked about.
  bool IsNote(Row row) const;

  // How well `row` conveys the term that it conveys least, from 0 to 1. Unknown if it lacks a term that
  // `rival` holds and too few other notes do. The term that the most notes hold is taken for their subject,
  // and only its own word conveys that: "billing" leans much the way that "accounts" does.
  std::optional<float> Conveyed(Row row, Row rival);

  // The cosine of two rows once the mean is taken from both.
  float CentredCosine(Row a, Row b);

 private:
  std::vector<float> MeanOfNewest(std::vector<Row> notes, size_t count) const;
  std::vector<float> Centred(std::vector<float> vector);
  size_t SubjectTerm();
  // Empty if too few notes hold it.
  const std::vector<float>& DirectionOf(size_t term);

  const RowTable& rows_;
  const VectorIndex& vectors_;
  const Evidence& evidence_;
  // Each is worked out once it is needed.
  std::vector<float> mean_;
  std::optional<size_t> subject_;
  std::vector<std::optional<std::vector<float>>> directions_;  // By term.
};

}  // namespace remora::search
