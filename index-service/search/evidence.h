#pragma once

#include <vector>

#include "index-service/search/exact_channel.h"
#include "index-service/search/meaning_channel.h"
#include "index-service/search/word_channel.h"

namespace remora::search {

// What the three channels found for one query, by row.
struct Evidence {
  WordScores words;
  std::vector<Exactness> exact;
  MeaningScores meaning;
  std::vector<QueryTerm> terms;  // The query's own, without aliases.
};

}  // namespace remora::search
