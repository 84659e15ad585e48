// Reranks the leading rows of a deep recall.
#pragma once

#include <span>
#include <vector>

#include "index-service/memory/recall/quoting.h"
#include "index-service/search/channels/query.h"

namespace remora::memory {

// The reranker knows only English, so it is not used on other scripts.
bool RerankerReads(std::string_view text);

// The reranker reads this many of the leading rows, whatever the limit.
inline constexpr size_t kRerankedRows = 30;

// What the reranker makes of each hit's text, or of the part of a long one that best answers `question`.
// It fails if the reranker or the store does.
absl::StatusOr<std::vector<search::Opinion>> Rerank(Core& core, storage::Connection& snapshot,
                                                    std::string_view agent, const Question& question,
                                                    std::span<const search::Hit> hits, absl::Time deadline);

}  // namespace remora::memory
