#include "index-service/search/channels/word_channel.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

namespace remora::search {
namespace {

// BM25's k1 and b. Both are low, as suits short texts.
constexpr float kSaturation = 0.9F;
constexpr float kLengthNormalization = 0.4F;

// Smoothing: IDF counts this many extra rows without the term. In a scope of a few rows, a term in all of
// them may still be rare in the language.
constexpr float kIdfPriorRows = 16.0F;

// Bounds the work that a pasted file can ask for.
constexpr size_t kMostTerms = 512;

float Idf(size_t holders, size_t rows) {
  const auto n = static_cast<float>(holders);
  return std::log1p((static_cast<float>(rows) + kIdfPriorRows - n + 0.5F) / (n + 0.5F));
}

float AverageLength(const Tally& tally) {
  return tally.terms == 0 ? 1 : static_cast<float>(tally.terms) / static_cast<float>(tally.rows);
}

// A compound is left out of coverage and familiarity, because its parts are counted.
bool CountsInShares(const QueryTerm& term) {
  return term.kind != text::TermKind::kCompound && !term.from_alias;
}

float Familiarity(std::span<const QueryTerm> terms) {
  const auto counted = std::ranges::count_if(terms, CountsInShares);
  const auto held = std::ranges::count_if(
      terms, [](const QueryTerm& t) { return CountsInShares(t) && !t.postings.empty(); });
  return counted == 0 ? 0 : static_cast<float>(held) / static_cast<float>(counted);
}

}  // namespace

std::vector<QueryTerm> LookUpTerms(std::string_view query, const WordIndex& words,
                                   const Selection& selection) {
  std::vector<QueryTerm> terms;
  absl::flat_hash_set<std::string> seen;
  text::ForEachTerm(query, [&](const text::Term& term) {
    if (terms.size() == kMostTerms || !seen.emplace(term.key).second) return;
    terms.push_back({.key = std::string(term.key),
                     .written = std::string(term.written),
                     .kind = term.kind,
                     .postings = words.Postings(term.key, selection)});
  });
  return terms;
}

void AddAliasTerms(std::span<const std::string> aliases, const WordIndex& words, const Selection& selection,
                   std::vector<QueryTerm>& terms) {
  for (const std::string& alias : aliases) {
    std::vector<QueryTerm> parts = LookUpTerms(alias, words, selection);
    for (QueryTerm& part : parts) {
      if (terms.size() == kMostTerms) return;
      if (std::ranges::find(terms, part.key, &QueryTerm::key) != terms.end()) continue;
      part.weight = 1 / static_cast<float>(parts.size());
      part.from_alias = true;
      terms.push_back(std::move(part));
    }
  }
}

WordScores ScoreWords(std::span<const QueryTerm> terms, const WordIndex& words, const Selection& selection) {
  const size_t rows = selection.total.rows;
  float total_idf = 0;
  for (const QueryTerm& term : terms) {
    if (CountsInShares(term)) total_idf += Idf(term.postings.size(), rows);
  }
  const float floor = kSaturation * (1 - kLengthNormalization);
  const float slope = kSaturation * kLengthNormalization / AverageLength(selection.total);
  std::vector<float> bm25(words.size());
  std::vector<float> coverage(words.size());
  float best_coverage = 0;
  Moments moments(rows);
  for (const QueryTerm& term : terms) {
    const float idf = Idf(term.postings.size(), rows);
    const float ceiling = term.weight * idf * (kSaturation + 1);
    const float share = CountsInShares(term) ? idf / total_idf : 0;
    for (const Posting& posting : term.postings) {
      const auto count = static_cast<float>(posting.count);
      const auto length = static_cast<float>(words.Length(posting.row));
      const float before = bm25[posting.row];
      moments.Raise(before, bm25[posting.row] += ceiling * count / (count + floor + slope * length));
      best_coverage = std::max(best_coverage, coverage[posting.row] += share);
    }
  }
  return {std::move(bm25), std::move(coverage), best_coverage, Familiarity(terms), moments};
}

}  // namespace remora::search
