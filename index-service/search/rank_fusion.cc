#include "index-service/search/rank_fusion.h"

#include <algorithm>
#include <functional>

namespace remora::search {
namespace {

// A cascade's score is its tier plus a fraction.
constexpr float kLiteralTier = 4;
constexpr float kMeaningTier = 2;
constexpr float kFaintTier = -1;

// Rows that tie share a rank, so that no vote depends on the order of the rows.
void VoteByRank(std::vector<Candidate> arm, float k, float Votes::* channel, std::span<Votes> votes) {
  std::ranges::sort(arm, std::greater(), &Candidate::score);
  size_t rank = 0;
  for (size_t i = 0; i < arm.size(); ++i) {
    if (arm[i].score < arm[rank].score) rank = i;
    votes[arm[i].row].*channel = 1 / (k + static_cast<float>(rank + 1));
  }
}

void VoteByReciprocalRank(std::span<const Candidate> candidates, const Evidence& evidence, float k,
                          std::span<Votes> votes) {
  std::vector<Candidate> words;
  std::vector<Candidate> meaning;
  for (const Candidate& candidate : candidates) {
    const Row row = candidate.row;
    if (evidence.words.bm25[row] > 0) words.push_back({row, evidence.words.bm25[row]});
    if (evidence.meaning.Has(row)) meaning.push_back({row, evidence.meaning.cosine[row]});
    // As much as the other two can give together, so that no crowd of near misses buries a literal match.
    if (evidence.exact[row] >= Exactness::kCommon) votes[row].exact = 2 / (k + 1);
  }
  VoteByRank(std::move(words), k, &Votes::words, votes);
  VoteByRank(std::move(meaning), k, &Votes::meaning, votes);
}

// Literal matches; then close meanings, by cosine; then shared words, by BM25; then faint meanings.
Votes CascadeVotes(Row row, const Evidence& evidence, float min_similarity) {
  Votes votes{.exact = evidence.exact[row] >= Exactness::kCommon ? kLiteralTier : 0};
  const float bm25 = evidence.words.bm25[row];
  const bool has_cosine = evidence.meaning.Has(row);
  if (has_cosine && evidence.meaning.cosine[row] >= min_similarity) {
    votes.meaning = kMeaningTier + evidence.meaning.cosine[row];
  } else if (bm25 > 0) {
    votes.words = bm25 / (1 + bm25);
  } else if (has_cosine) {
    votes.meaning = kFaintTier + std::max(evidence.meaning.cosine[row], 0.0F);
  }
  return votes;
}

}  // namespace

std::vector<Candidate> ScoreByRank(const Query& query, const Evidence& evidence, const Selection& selection,
                                   std::span<const uint8_t> admitted, std::span<Votes> votes) {
  std::vector<Candidate> candidates;
  for (const Row row : selection.rows) {
    if (!admitted[row]) continue;
    candidates.push_back({.row = row});
    if (query.fusion == Fusion::kCascade) votes[row] = CascadeVotes(row, evidence, query.min_similarity);
  }
  if (query.fusion == Fusion::kReciprocalRank) VoteByReciprocalRank(candidates, evidence, query.rrf_k, votes);
  for (Candidate& candidate : candidates) candidate.score = votes[candidate.row].Sum();
  return candidates;
}

}  // namespace remora::search
