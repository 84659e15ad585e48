#include "index-service/search/fusion.h"

#include <algorithm>
#include <cmath>

#include "index-service/search/standardizer.h"
#include "index-service/text/unicode.h"

namespace remora::search {
namespace {

constexpr float kWeightWithNoSharedWord = 0.85F;
constexpr float kWeightWithAllWordsShared = 0.5F;
constexpr float kOtherScriptFactor = 0.25F;

// In a large scope nearly every row has a BM25 of 0, and without a floor one rare word would outweigh
// everything else.
constexpr float kLeastWordDeviation = 0.5F;
constexpr float kLeastMeaningDeviation = 0.02F;

// What a good match scores on meaning. A row that awaits its vector is credited with its words, up to this.
constexpr float kMostPresumedMeaning = 3.0F;

constexpr float kLiteralBonus = 3.0F;

}  // namespace

float MeaningWeight(float best_coverage, float latin_share) {
  return std::lerp(kWeightWithNoSharedWord, kWeightWithAllWordsShared, best_coverage) *
         std::lerp(kOtherScriptFactor, 1.0F, latin_share);
}

std::vector<float> Fuse(std::string_view query, const Evidence& evidence, const Selection& selection,
                        std::vector<Votes>* votes) {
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
  const float weight = any_vector ? MeaningWeight(evidence.words.best_coverage, text::LatinShare(query)) : 0;

  std::vector<float> fused(selection.member.size());
  for (const Row row : selection.rows) {
    const float by_words = standard_words(evidence.words.bm25[row]);
    const float by_meaning =
        meaning.Has(row) ? standard_meaning(meaning.centred[row]) : std::min(by_words, kMostPresumedMeaning);
    const Votes cast{.words = (1 - weight) * by_words,
                     .meaning = weight * by_meaning,
                     .exact = evidence.exact[row] == Exactness::kDistinctive ? kLiteralBonus : 0};
    fused[row] = cast.Sum();
    if (votes != nullptr) (*votes)[row] = cast;
  }
  return fused;
}

}  // namespace remora::search
