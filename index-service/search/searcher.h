// One search, from its scope to its hits.
#pragma once

#include <absl/status/statusor.h>

#include "index-service/search/channels/query.h"
#include "index-service/search/index/row_table.h"
#include "index-service/search/index/sign_index.h"
#include "index-service/search/index/vector_index.h"
#include "index-service/search/index/word_index.h"

namespace remora::search {

// A scope of more rows than this is shortlisted first. Below, scoring them all costs as little.
inline constexpr size_t kLargestExhaustiveScope = 2048;

struct IndexParts {
  const RowTable& rows;
  const WordIndex& words;
  const VectorIndex& vectors;
  const SignIndex& signs;
};

// See AgentIndex::Search.
absl::StatusOr<Ranking> SearchIn(const IndexParts& index, const Query& query, TextFinder& finder);

}  // namespace remora::search
