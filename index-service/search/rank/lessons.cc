#include "index-service/search/rank/lessons.h"

#include <algorithm>
#include <cmath>

#include "index-service/search/channels/rare_terms.h"
#include "index-service/search/channels/word_channel.h"
#include "index-service/search/index/fixed_vector.h"

namespace remora::search {
namespace {

// Of BM25 over the root of the number of the prompt's terms: beside a cosine, and where none can be trusted.
constexpr float kWordsBesideMeaning = 0.06F;
constexpr float kWordsAlone = 0.25F;

// An identifier, a path or an error code that this few lessons hold calls for them, however long the prompt.
constexpr size_t kFewHolders = 2;
constexpr float kIdentifierBonus = 0.2F;

// For each of `rows` that has vectors: the mean of the cosines of its text and of its closest phrase.
std::vector<std::optional<float>> MeaningOf(std::span<const Row> selected, const FixedVector& prompt,
                                            const RowTable& rows, const VectorIndex& vectors) {
  std::vector<std::optional<float>> meaning(selected.size());
  if (prompt.empty()) return meaning;
  std::vector<PackedVector> packed;
  for (const Row row : selected) {
    for (uint32_t number = 0; number < vectors.Count(row); ++number)
      packed.push_back(vectors.Get(row, number));
  }
  const std::vector<Products> products = Dots(packed, prompt, prompt);
  const auto closest = [](std::span<const Products> some) {
    return std::ranges::max(some, {}, &Products::first).first;
  };
  std::span<const Products> rest = products;
  for (size_t i = 0; i < selected.size(); ++i) {
    const std::span<const Products> own = rest.first(vectors.Count(selected[i]));
    rest = rest.subspan(own.size());
    if (own.empty()) continue;
    const size_t phrases = std::min<size_t>(rows[selected[i]].phrases, own.size() - 1);
    const float text = closest(own.first(own.size() - phrases));
    meaning[i] = phrases == 0 ? text : (text + closest(own.last(phrases))) / 2;
  }
  return meaning;
}

}  // namespace

float LessonScore(float cosine, float bm25, size_t terms, float trust) {
  const float length = std::sqrt(static_cast<float>(std::max<size_t>(terms, 1)));
  return trust * cosine + std::lerp(kWordsAlone, kWordsBesideMeaning, trust) * bm25 / length;
}

std::vector<LessonHit> RankLessons(const Query& query, const RowTable& rows, const WordIndex& words,
                                   const VectorIndex& vectors) {
  Scope scope = query.scope;
  scope.lessons = true;
  const Selection selection = rows.Select(scope, query.now);
  if (selection.total.rows == 0) return {};
  const std::vector<Row> selected = selection.Rows();
  const std::vector<QueryTerm> terms = LookUpTerms(query.text, words, selection);
  const std::vector<float> bm25 = ScoreWords(terms, words, selection).bm25;
  const std::vector<Row> named = RowsWithRareIdentifiers(terms, kFewHolders);
  const std::vector<std::optional<float>> meaning =
      MeaningOf(selected, ToFixedUnit(query.vector, vectors), rows, vectors);

  std::vector<LessonHit> hits;
  hits.reserve(selected.size());
  for (size_t i = 0; i < selected.size(); ++i) {
    const Row row = selected[i];
    const float cosine = OnCommonScale(meaning[i].value_or(0), query.model_similarity);
    const float score = LessonScore(cosine, bm25[row], terms.size(), meaning[i] ? query.fluency : 0) +
                        (std::ranges::binary_search(named, row) ? kIdentifierBonus : 0);
    const auto stand_in = selection.stand_ins.find(row);
    hits.push_back({rows[stand_in == selection.stand_ins.end() ? row : stand_in->second].id, score});
  }
  // Beyond the limit, there is room for each row that gives way to a stand-in.
  const auto count = static_cast<ptrdiff_t>(std::min(hits.size(), query.limit + selection.stand_ins.size()));
  std::ranges::partial_sort(hits, hits.begin() + count, std::greater(),
                            [](const LessonHit& hit) { return std::pair(hit.score, hit.id); });
  std::vector<LessonHit> best;
  for (const LessonHit& hit : std::span(hits).first(count)) {
    if (best.size() < query.limit && std::ranges::count(best, hit.id, &LessonHit::id) == 0)
      best.push_back(hit);
  }
  return best;
}

}  // namespace remora::search
