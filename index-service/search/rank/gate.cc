#include "index-service/search/rank/gate.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace remora::search {
namespace {

// A row's support is its cosine, rescaled so that the model's threshold is 0 and an identical text is 1,
// which makes the bars follow the model. Words add this much when the row holds all of the query's,
constexpr float kCoverageSupport = 0.15F;
// and this much to the best row when the scope does: a query in the scope's vocabulary is likelier to be on
// topic.
constexpr float kFamiliaritySupport = 0.15F;

// A row that holds this much of the query answers it, whatever the model says.
constexpr float kConvincingCoverage = 0.75F;

// The best of many unrelated rows is closer than the best of a few, and the more rows there are, the closer
// the best is for a real question too. So between these sizes of scope the bar rises.
constexpr float kSmallScope = 128.0F;
constexpr float kLargeScope = 1024.0F;

// Weak matches are dropped when there is a close one: a row may trail the best by this much support.
constexpr float kFarthestBehind = 0.5F;

struct Bars {
  // The support that the best row needs, or the query is taken to be about something else.
  float small_scope = 0;
  float large_scope = 0;
  // What each row then needs: this support, or a shared term and this coverage.
  float support = 0;
  float coverage = 0;
};

constexpr Bars kLenientBars = {.small_scope = -0.17F, .large_scope = -0.1F, .support = -0.25F};
constexpr Bars kBalancedBars = {.small_scope = -0.08F, .large_scope = 0.08F, .support = -0.2F};
constexpr Bars kStrictBars = {.small_scope = 0.25F, .large_scope = 0.25F, .support = -0.1F, .coverage = 0.4F};

Bars BarsFor(Precision precision) {
  const Bars& towards = precision.level < 0 ? kLenientBars : kStrictBars;
  const auto between = [&](float Bars::* bar) {
    return std::lerp(kBalancedBars.*bar, towards.*bar, std::abs(precision.level));
  };
  return {.small_scope = between(&Bars::small_scope),
          .large_scope = between(&Bars::large_scope),
          .support = between(&Bars::support),
          .coverage = between(&Bars::coverage)};
}

float BarForBestRow(const Bars& bars, size_t rows) {
  const float size = std::clamp(static_cast<float>(rows), kSmallScope, kLargeScope);
  return std::lerp(bars.small_scope, bars.large_scope,
                   std::log(size / kSmallScope) / std::log(kLargeScope / kSmallScope));
}

}  // namespace

Gate::Gate(const Evidence& evidence, Precision precision, float min_similarity)
    : min_similarity_(min_similarity), scale_(1 / std::max(1 - min_similarity, 0.01F)) {
  float best = -std::numeric_limits<float>::infinity();
  for (const Contender& row : evidence.contenders) {
    if (row.meaning) best = std::max(best, Support(row));
  }
  const Bars bars = BarsFor(precision);
  least_best_support_ =
      BarForBestRow(bars, evidence.rows_in_scope) - kFamiliaritySupport * evidence.familiarity;
  least_support_ = std::clamp(best - kFarthestBehind, bars.support, 0.0F);
  least_coverage_ = bars.coverage;
  answerable_ = evidence.best_coverage >= kConvincingCoverage || best >= least_best_support_;
}

float Gate::Support(const Contender& row) const {
  return (row.meaning->cosine - min_similarity_) * scale_ + kCoverageSupport * row.coverage;
}

Verdict Gate::Judge(const Contender& row) const {
  if (row.exact != Exactness::kNone) return {.passed = true, .signal = "literal", .score = 1};
  const bool shares_words = row.bm25 > 0 && row.coverage >= least_coverage_;
  const bool has_cosine = row.meaning.has_value();
  if (has_cosine && !answerable_) {
    return {
        .signal = "support", .score = Support(row), .threshold = least_best_support_, .reason = "off_topic"};
  }
  Verdict verdict{
      .passed = shares_words, .signal = "coverage", .score = row.coverage, .threshold = least_coverage_};
  if (has_cosine && !shares_words) {
    const float support = Support(row);
    verdict = {.passed = support >= least_support_,
               .signal = "support",
               .score = support,
               .threshold = least_support_};
  }
  if (!verdict.passed) verdict.reason = "below_threshold";
  return verdict;
}

Explanation::Numbers Gate::Thresholds() const {
  return {{"min_similarity", min_similarity_},
          {"best_support", least_best_support_},
          {"support", least_support_},
          {"coverage", least_coverage_}};
}

void Admit(Evidence& evidence, Precision precision, float min_similarity) {
  const Gate gate(evidence, precision, min_similarity);
  for (Contender& row : evidence.contenders) row.admitted = gate.Judge(row).passed;
}

}  // namespace remora::search
