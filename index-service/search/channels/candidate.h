#pragma once

#include "index-service/search/index/row.h"
#include "index-service/search/index/row_table.h"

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

}  // namespace remora::search
