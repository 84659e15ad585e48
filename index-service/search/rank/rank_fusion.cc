#include "index-service/search/rank/rank_fusion.h"

#include <algorithm>
#include <functional>

namespace remora::search {
namespace {

// A cascade's score is its tier plus a fraction.
constexpr float kLiteralTier = 4;
constexpr float kMeaningTier = 2;
constexpr float kFaintTier = -1;

using Arm = std::vector<std::pair<float, Votes*>>;

// Rows that tie share a rank, so that no vote depends on the order of the rows.
void VoteByRank(Arm arm, float k, float Votes::* channel) {
  std::ranges::sort(arm, std::greater(), &Arm::value_type::first);
  size_t rank = 0;
  for (size_t i = 0; i < arm.size(); ++i) {
    if (arm[i].first < arm[rank].first) rank = i;
    arm[i].second->*channel = 1 / (k + static_cast<float>(rank + 1));
  }
}

void VoteByReciprocalRank(std::span<Contender> contenders, float k) {
  Arm words;
  Arm meaning;
  for (Contender& row : contenders) {
    if (!row.admitted) continue;
    if (row.bm25 > 0) words.emplace_back(row.bm25, &row.votes);
    if (row.meaning) meaning.emplace_back(row.meaning->cosine, &row.votes);
    // As much as the other two can give together, so that no crowd of near misses buries a literal match.
    row.votes = {.exact = row.exact >= Exactness::kCommon ? 2 / (k + 1) : 0};
  }
  VoteByRank(std::move(words), k, &Votes::words);
  VoteByRank(std::move(meaning), k, &Votes::meaning);
}

// Literal matches; then close meanings, by cosine; then shared words, by BM25; then faint meanings.
Votes CascadeVotes(const Contender& row, float min_similarity) {
  Votes votes{.exact = row.exact >= Exactness::kCommon ? kLiteralTier : 0};
  if (row.meaning && row.meaning->cosine >= min_similarity) {
    votes.meaning = kMeaningTier + row.meaning->cosine;
  } else if (row.bm25 > 0) {
    votes.words = row.bm25 / (1 + row.bm25);
  } else if (row.meaning) {
    votes.meaning = kFaintTier + std::max(row.meaning->cosine, 0.0F);
  }
  return votes;
}

}  // namespace

std::vector<Candidate> ScoreByRank(const Query& query, std::span<Contender> contenders) {
  if (query.fusion == Fusion::kReciprocalRank) VoteByReciprocalRank(contenders, query.rrf_k);
  std::vector<Candidate> candidates;
  for (Contender& row : contenders) {
    if (!row.admitted) continue;
    if (query.fusion == Fusion::kCascade) row.votes = CascadeVotes(row, query.min_similarity);
    candidates.push_back({row.row, row.votes.Sum()});
  }
  return candidates;
}

}  // namespace remora::search
