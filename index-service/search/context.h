#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "index-service/search/query.h"
#include "index-service/search/row.h"
#include "index-service/search/row_table.h"
#include "index-service/search/word_index.h"

namespace remora::search {

struct Candidate {
  Row row = 0;
  float score = 0;
};

// A total order: ties go to the curated row, then to the newer.
struct BetterCandidate {
  const RowTable* rows;

  bool operator()(const Candidate& a, const Candidate& b) const {
    if (a.score != b.score) return a.score > b.score;
    const bool captured = (*rows)[a.row].captured;
    return captured != (*rows)[b.row].captured ? !captured : rows->IsNewer(a.row, b.row);
  }
};

// The admitted rows and, unless the query is strict, their neighbours in a conversation, each scored as
// `fused` plus the context signals. In no particular order. `fused` and `admitted` are by row.
std::vector<Candidate> ScoreInContext(const Query& query, const RowTable& rows, const WordIndex& words,
                                      const Selection& selection, std::span<const float> fused,
                                      std::span<const uint8_t> admitted);

}  // namespace remora::search
