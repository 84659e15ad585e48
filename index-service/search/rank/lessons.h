// Ranks lessons for a prompt. They are few, so all are scored, by a measure that is the same in every store.
#pragma once

#include <vector>

#include "index-service/search/channels/query.h"
#include "index-service/search/index/row_table.h"
#include "index-service/search/index/vector_index.h"
#include "index-service/search/index/word_index.h"

namespace remora::search {

// `cosine` is on the common scale, and is trusted from 0 to 1. `terms` counts the prompt's.
float LessonScore(float cosine, float bm25, size_t terms, float trust);

// See AgentIndex::Lessons.
std::vector<LessonHit> RankLessons(const Query& query, const RowTable& rows, const WordIndex& words,
                                   const VectorIndex& vectors);

}  // namespace remora::search
