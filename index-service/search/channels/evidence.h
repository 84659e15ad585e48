#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "index-service/search/channels/exact_channel.h"
#include "index-service/search/channels/meaning_channel.h"
#include "index-service/search/channels/word_channel.h"

namespace remora::search {

// What each channel adds to a row's fused score.
struct Votes {
  float words = 0;
  float meaning = 0;
  float exact = 0;
  float reranker = 0;

  float Sum() const { return words + meaning + exact + reranker; }
};

// A row that is scored in full, with each channel's result.
struct Contender {
  Row row = 0;
  float bm25 = 0;
  float coverage = 0;
  Exactness exact = Exactness::kNone;
  std::optional<Closeness> meaning;
  Votes votes;
  bool admitted = false;
};

// What was found for one query.
struct Evidence {
  // Every selected row of a small scope, and the shortlist of a large one. Ascending.
  std::vector<Contender> contenders;
  std::vector<QueryTerm> terms;  // The query's own, without aliases.
  // These are of the whole scope; see WordScores.
  size_t rows_in_scope = 0;
  float best_coverage = 0;
  float familiarity = 0;

  // `row` must be a contender.
  Contender& operator[](Row row) { return *std::ranges::lower_bound(contenders, row, {}, &Contender::row); }
  const Contender& operator[](Row row) const {
    return *std::ranges::lower_bound(contenders, row, {}, &Contender::row);
  }
};

}  // namespace remora::search
