// Whether a row says in other words what a query asks for.
//
// A term's direction runs from the mean vector of all notes to the mean of the notes that contain the term. A
// note without the term "conveys" it to the extent that its vector lies along that direction: "gets 4
// retries" conveys "limit". A note about one service does not convey another's name. That tells a reworded
// fact from the same fact about another subject, which the cosine between the two rows cannot.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "index-service/search/channels/word_channel.h"
#include "index-service/search/index/fixed_vector.h"
#include "index-service/search/index/row_table.h"

namespace remora::search {

// For one query. Its arguments must outlive it. Turns would outnumber the notes and blur the directions, so
// only the selection's notes are counted, and only they may be passed in.
class Paraphrases {
 public:
  Paraphrases(const RowTable& rows, const VectorIndex& vectors, const Selection& selection,
              std::span<const QueryTerm> terms)
      : rows_(rows), vectors_(vectors), selection_(selection), terms_(terms), directions_(terms.size()) {}

  // How well `row` conveys the term that it conveys least, from 0 to 1. Unknown if it lacks a term that
  // `rival` holds and too few other notes do. The term that the most notes hold is taken for their subject,
  // and must appear literally, because subjects such as "billing" and "accounts" have similar directions.
  std::optional<float> Conveyed(Row row, Row rival);

  // The cosine of two rows once the mean is taken from both.
  float CentredCosine(Row a, Row b);

 private:
  // From the mean of all notes to that of a term's holders.
  struct Direction {
    FixedVector holders;  // Empty if too few notes hold it.
    float along_mean = 0;
    float squared_length = 0;
  };

  const FixedVector& Mean();
  size_t SubjectTerm();
  const Direction& DirectionOf(size_t term);

  const RowTable& rows_;
  const VectorIndex& vectors_;
  const Selection& selection_;
  const std::span<const QueryTerm> terms_;
  // Each is worked out once it is needed.
  FixedVector mean_;
  float mean_squared_ = 0;
  std::optional<size_t> subject_;
  std::vector<std::optional<Direction>> directions_;  // By term.
};

}  // namespace remora::search
