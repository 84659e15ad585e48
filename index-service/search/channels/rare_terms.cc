#include "index-service/search/channels/rare_terms.h"

#include <algorithm>

#include "index-service/text/literals.h"

namespace remora::search {
namespace {

constexpr size_t kMostHolders = 4;
constexpr float kCoverageWithWord = 0.6F;
constexpr float kCoverageWithIdentifier = 0.3F;

bool IsSpecific(const QueryTerm& term) {
  constexpr size_t kShortest = 5;  // "e.g" and "v2" name nothing.
  return term.key.size() >= kShortest && text::IsIdentifier(term.written);
}

std::vector<Row> Distinct(std::vector<Row> rows) {
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

}  // namespace

std::vector<Row> RowsWithRareIdentifiers(std::span<const QueryTerm> terms, size_t most) {
  std::vector<Row> rows;
  for (const QueryTerm& term : terms) {
    if (term.postings.size() > most || !IsSpecific(term)) continue;
    for (const Posting& posting : term.postings) rows.push_back(posting.row);
  }
  return Distinct(std::move(rows));
}

std::vector<Row> RowsWithRareTerms(std::string_view text, const WordIndex& words,
                                   const Selection& selection) {
  const std::vector<QueryTerm> terms = LookUpTerms(text, words, selection);
  const auto is_rare = [](const QueryTerm& term) {
    return !term.postings.empty() && term.postings.size() <= kMostHolders;
  };
  // One plain word is no question, however rare.
  if (std::ranges::none_of(terms, is_rare) || (terms.size() == 1 && !IsSpecific(terms.front()))) return {};
  const std::vector<float> coverage = ScoreWords(terms, words, selection).coverage;
  std::vector<Row> rows;
  for (const QueryTerm& term : terms) {
    if (!is_rare(term)) continue;
    for (const Posting& posting : term.postings) {
      if (coverage[posting.row] >= (IsSpecific(term) ? kCoverageWithIdentifier : kCoverageWithWord))
        rows.push_back(posting.row);
    }
  }
  return Distinct(std::move(rows));
}

}  // namespace remora::search
