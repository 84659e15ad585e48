#include "index-service/search/rank/fusion.h"

#include <algorithm>
#include <cmath>

namespace remora::search {
namespace {

constexpr float kWeightWithNoSharedWord = 0.85F;
constexpr float kWeightWithAllWordsShared = 0.5F;
constexpr float kUnknownScriptFactor = 0.25F;

// In a large scope nearly every row has a BM25 of 0, and without a floor one rare word would outweigh
// everything else.
constexpr float kLeastWordDeviation = 0.5F;
constexpr float kLeastMeaningDeviation = 0.02F;

// A reranker's logits are not standardised: where it finds no row that answers, they all lie close together,
// and so hardly change the order. kRerankerShare is the share of the other votes that it replaces.
constexpr float kRerankerWeight = 0.25F;
constexpr float kRerankerShare = 0.2F;

}  // namespace

float MeaningWeight(float best_coverage, float fluency) {
  return std::lerp(kWeightWithNoSharedWord, kWeightWithAllWordsShared, best_coverage) *
         std::lerp(kUnknownScriptFactor, 1.0F, fluency);
}

Fuser::Fuser(const WordScores& words, const MeaningChannel& meaning, float fluency)
    : words_(words.moments.Fit(kLeastWordDeviation)),
      meaning_(meaning.CentredMoments().Fit(kLeastMeaningDeviation)),
      weight_(meaning.usable() ? MeaningWeight(words.best_coverage, fluency) : 0) {}

void AddRerankerVotes(const Query& query, const RowTable& rows, Evidence& evidence) {
  std::vector<std::pair<Contender*, float>> read;
  float total = 0;
  for (const auto& [ref, logit] : query.opinions) {
    const Row row = rows.Find(ref);
    if (!std::ranges::binary_search(evidence.contenders, row, {}, &Contender::row)) continue;
    const float vote = kRerankerWeight * logit - kRerankerShare * evidence[row].votes.Sum();
    read.emplace_back(&evidence[row], vote);
    total += vote;
  }
  for (const auto& [contender, vote] : read)
    contender->votes.reranker = vote - total / static_cast<float>(read.size());
}

}  // namespace remora::search
