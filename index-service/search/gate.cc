#include "index-service/search/gate.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace remora::search {
namespace {

// A row's support is its cosine, rescaled so that the model's threshold is 0 and an identical text is 1,
// which makes the bars follow the model. Words add this much when the row holds all of the query's,
constexpr float kCoverageSupport = 0.15F;
// and this much to the best row when the scope does: a query in its vocabulary is likelier to be about it.
constexpr float kFamiliaritySupport = 0.15F;

// A row that holds this much of the query answers it, whatever the model says.
constexpr float kConvincingCoverage = 0.75F;

// The best of many unrelated rows is closer than the best of a few, and the more rows there are, the closer
// the best is for a real question too. So between these sizes of scope the bar rises.
constexpr float kSmallScope = 128.0F;
constexpr float kLargeScope = 1024.0F;

// Beside a close match, a faint one is padding: a row may trail the best by this much support.
constexpr float kFarthestBehind = 0.5F;

struct Bars {
  // The support that the best row needs, or the query is taken to be about something else.
  float small_scope = 0;
  float large_scope = 0;
  // What each row then needs: this support, or a shared term and this coverage.
  float support = 0;
  float coverage = 0;
};

Bars BarsFor(Precision precision) {
  switch (precision) {
    case Precision::kLenient:
      return {.small_scope = -0.17F, .large_scope = -0.1F, .support = -0.25F};
    case Precision::kStrict:
      return {.small_scope = 0.25F, .large_scope = 0.25F, .support = -0.1F, .coverage = 0.4F};
    case Precision::kBalanced:
      break;
  }
  return {.small_scope = -0.08F, .large_scope = 0.08F, .support = -0.2F};
}

float BarForBestRow(const Bars& bars, size_t rows) {
  const float size = std::clamp(static_cast<float>(rows), kSmallScope, kLargeScope);
  return std::lerp(bars.small_scope, bars.large_scope,
                   std::log(size / kSmallScope) / std::log(kLargeScope / kSmallScope));
}

}  // namespace

std::vector<uint8_t> Admit(const Evidence& evidence, const Selection& selection, Precision precision,
                           float min_similarity) {
  const WordScores& words = evidence.words;
  const MeaningScores& meaning = evidence.meaning;
  const float scale = 1 / std::max(1 - min_similarity, 0.01F);
  const auto support = [&](Row row) {
    return (meaning.cosine[row] - min_similarity) * scale + kCoverageSupport * words.coverage[row];
  };

  float best = -std::numeric_limits<float>::infinity();
  for (const Row row : selection.rows) {
    if (meaning.Has(row)) best = std::max(best, support(row));
  }

  const Bars bars = BarsFor(precision);
  const bool answerable =
      words.best_coverage >= kConvincingCoverage ||
      best + kFamiliaritySupport * words.familiarity >= BarForBestRow(bars, selection.rows.size());
  const float least_support = std::clamp(best - kFarthestBehind, bars.support, 0.0F);

  std::vector<uint8_t> admitted(selection.member.size());
  for (const Row row : selection.rows) {
    const bool shares_words = words.bm25[row] > 0 && words.coverage[row] >= bars.coverage;
    const bool has_evidence =
        meaning.Has(row) ? answerable && (shares_words || support(row) >= least_support) : shares_words;
    admitted[row] = has_evidence || evidence.exact[row] != Exactness::kNone;
  }
  return admitted;
}

}  // namespace remora::search
