#include "index-service/search/fusion.h"

#include <algorithm>
#include <cmath>

#include "index-service/search/standardizer.h"

namespace remora::search {
namespace {

constexpr float kMostMeaningWeight = 0.65F;
constexpr float kLeastMeaningWeight = 0.15F;
// How far the background rises past the model's threshold before its weight is least.
constexpr float kCrowdedMargin = 0.1F;

// In a large scope nearly every row has a BM25 of 0, and without a floor one rare word would outweigh
// everything else.
constexpr float kLeastWordDeviation = 0.5F;
constexpr float kLeastMeaningDeviation = 0.02F;

// What a good match scores on meaning. A row that awaits its vector is credited with its words, up to this.
constexpr float kMostPresumedMeaning = 3.0F;

constexpr float kLiteralBonus = 3.0F;

}  // namespace

float MeaningWeight(float background, float min_similarity) {
  const float crowding = std::clamp((background - min_similarity) / kCrowdedMargin, 0.0F, 1.0F);
  return std::lerp(kMostMeaningWeight, kLeastMeaningWeight, crowding);
}

std::vector<float> Fuse(const Evidence& evidence, const Selection& selection, float min_similarity) {
  const MeaningScores& meaning = evidence.meaning;
  Moments word_moments;
  Moments meaning_moments;
  bool any_vector = false;
  for (const Row row : selection.rows) {
    word_moments.Add(evidence.words.bm25[row]);
    if (!meaning.Has(row)) continue;
    meaning_moments.Add(meaning.centred[row]);
    any_vector = true;
  }
  const Standardizer standard_words = word_moments.Fit(kLeastWordDeviation);
  const Standardizer standard_meaning = meaning_moments.Fit(kLeastMeaningDeviation);
  const float weight = any_vector ? MeaningWeight(meaning.background, min_similarity) : 0;

  std::vector<float> fused(selection.member.size());
  for (const Row row : selection.rows) {
    const float by_words = standard_words(evidence.words.bm25[row]);
    const float by_meaning =
        meaning.Has(row) ? standard_meaning(meaning.centred[row]) : std::min(by_words, kMostPresumedMeaning);
    fused[row] = (1 - weight) * by_words + weight * by_meaning +
                 (evidence.exact[row] == Exactness::kDistinctive ? kLiteralBonus : 0);
  }
  return fused;
}

}  // namespace remora::search
