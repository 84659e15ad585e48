// The bounded search behind a write. It looks at the rows that share the text's rarest terms, and at the
// newest, so in a large index it can miss a paraphrase that a recall would find.
#pragma once

#include <vector>

#include "index-service/search/channels/query.h"
#include "index-service/search/index/row_table.h"
#include "index-service/search/index/vector_index.h"
#include "index-service/search/index/word_index.h"

namespace remora::search {

std::vector<Neighbour> FindNeighbours(const Query& query, const RowTable& rows, const WordIndex& words,
                                      const VectorIndex& vectors);

}  // namespace remora::search
