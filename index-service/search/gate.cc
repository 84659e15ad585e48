#include "index-service/search/gate.h"

#include <algorithm>

namespace remora::search {
namespace {

// Support is measured from the model's threshold (0) to an identical text (1), so that the bars below
// follow the model. Words add to it.
constexpr float kCoverageSupport = 0.3F;
constexpr float kFamiliaritySupport = 0.3F;

// A row that holds this much of the query answers it, whatever the model says.
constexpr float kConvincingCoverage = 0.75F;

struct Bars {
  float answerable;  // The support that the best row needs, or the query is taken for unrelated.
  float related;     // The support that each row then needs.
  float coverage;    // What a row must exceed to pass on words: after that test, or if it has no cosine.
};

constexpr float kAns = 0.1F;
constexpr float kRel = -0.2F;
constexpr Bars BarsFor(Precision precision) {
  switch (precision) {
    case Precision::kLenient:
      return {.answerable = -0.1F, .related = -0.25F, .coverage = 0};
    case Precision::kStrict:
      return {.answerable = 0.35F, .related = 0, .coverage = 0.4F};
    case Precision::kBalanced:
      break;
  }
  return {.answerable = kAns, .related = kRel, .coverage = 0};
}

class Support {
 public:
  Support(const Evidence& evidence, float min_similarity)
      : evidence_(evidence), threshold_(min_similarity), scale_(1 / std::max(1 - min_similarity, 0.01F)) {}

  // `row` must have a cosine.
  float operator()(Row row) const {
    return (evidence_.meaning.cosine[row] - threshold_) * scale_ +
           kCoverageSupport * evidence_.words.coverage[row];
  }

 private:
  const Evidence& evidence_;
  float threshold_;
  float scale_;
};

}  // namespace

std::vector<uint8_t> Admit(const Evidence& evidence, const Selection& selection, Precision precision,
                           float min_similarity) {
  const Bars bars = BarsFor(precision);
  const Support support(evidence, min_similarity);
  // A query in words that the scope uses is likelier to be about it.
  const float needed = bars.answerable - kFamiliaritySupport * evidence.words.familiarity;
  const bool answerable = std::ranges::any_of(selection.rows, [&](Row row) {
    return evidence.words.coverage[row] >= kConvincingCoverage ||
           (evidence.meaning.Has(row) && support(row) >= needed);
  });

  std::vector<uint8_t> admitted(selection.member.size());
  for (const Row row : selection.rows) {
    const bool shares_words =
        evidence.words.bm25[row] > 0 && (bars.coverage == 0 || evidence.words.coverage[row] > bars.coverage);
    const bool has_evidence = evidence.meaning.Has(row)
                                  ? answerable && (shares_words || support(row) >= bars.related)
                                  : shares_words;
    admitted[row] = has_evidence || evidence.exact[row] != Exactness::kNone;
  }
  return admitted;
}

}  // namespace remora::search
