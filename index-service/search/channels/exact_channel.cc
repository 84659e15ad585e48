#include "index-service/search/channels/exact_channel.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "common/status.h"
#include "common/utf8.h"
#include "index-service/text/tokens.h"
#include "index-service/text/unicode.h"

namespace remora::search {
namespace {

// Probes for one query: for its literals, and as many again for parts of words.
constexpr size_t kMostProbes = 6;
constexpr size_t kMostAliasProbes = 32;

// A probe stops at this many matches, or twice the query's limit, and reads a few times that many rows.
constexpr size_t kEnoughMatches = 128;
constexpr size_t kReadsPerMatch = 8;

// Shorter fragments make the finder scan, and as parts of words they would match by accident.
constexpr size_t kShortestIndexed = 3;
constexpr size_t kShortestPrefix = 4;
constexpr size_t kShortestInfix = 6;

constexpr float kPartialWordWeight = 0.5F;
constexpr float kFullCoverage = 0.999F;  // 1, but for rounding.

// A name is rare in this many rows, or in one row of a hundred.
constexpr size_t kRareNameRows = 3;

bool AnyRow(Row /*row*/) { return true; }

bool WantsCompletion(const QueryTerm& term) {
  // One ideograph is a word, but the index has it only where it stands alone.
  if (term.kind == text::TermKind::kGram) return text::IsOneIdeograph(term.key);
  return term.kind == text::TermKind::kWord && term.postings.empty() &&
         utf8::Length(term.written) >= kShortestPrefix;
}

text::Anchor AnchorFor(std::string_view fragment) {
  const size_t length = utf8::Length(fragment);
  if (length < kShortestIndexed) return text::Anchor::kWholeWord;
  return length >= kShortestInfix ? text::Anchor::kAnywhere : text::Anchor::kWordStart;
}

void Raise(Exactness& match, Exactness to) { match = std::max(match, to); }

// An identifier is the same one in another casing, and the index knows every row that has it.
void MatchIdentifierTerms(std::span<const QueryTerm> terms, std::span<const std::string> literals,
                          std::span<Exactness> matches) {
  for (const QueryTerm& term : terms) {
    if (std::ranges::find(literals, term.written) == literals.end() || !text::IsIdentifier(term.written))
      continue;
    for (const Posting& posting : term.postings) Raise(matches[posting.row], Exactness::kDistinctive);
  }
}

void MatchRareNames(std::span<const QueryTerm> terms, std::span<const std::string> names, size_t rows,
                    std::span<Exactness> matches) {
  for (const QueryTerm& term : terms) {
    const bool is_rare = term.postings.size() <= std::max(kRareNameRows, rows / 100);
    if (!is_rare || term.weight < 1 || std::ranges::find(names, term.written) == names.end()) continue;
    for (const Posting& posting : term.postings) Raise(matches[posting.row], Exactness::kRareName);
  }
}

}  // namespace

ExactChannel::ExactChannel(const Query& query, const RowTable& rows, const Selection& selection,
                           TextFinder& finder)
    : query_(query),
      rows_(rows),
      selection_(selection),
      finder_(finder),
      bare_query_(text::Bare(query.text)),
      literals_(text::Literals(query.text)) {}

absl::Status ExactChannel::CompleteTerms(std::span<QueryTerm> terms) {
  size_t probes = 0;
  for (QueryTerm& term : terms) {
    // A query of one word is probed as a whole, by Match.
    if (!WantsCompletion(term) || term.written == bare_query_) continue;
    if (++probes > kMostProbes) break;
    ASSIGN_OR_RETURN(const Found found, Find(term.written, AnchorFor(term.written), AnyRow));
    // An incomplete list would give a common fragment a high IDF, and favour the rows that were found.
    if (!found.complete) continue;
    term.weight = term.kind == text::TermKind::kGram ? 1 : kPartialWordWeight;
    term.postings.clear();
    for (const Row row : found.rows) term.postings.push_back({.row = row});
    std::ranges::sort(term.postings, {}, &Posting::row);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Exactness>> ExactChannel::Match(std::span<const QueryTerm> terms,
                                                           const WordScores& words) {
  std::vector<Exactness> matches(rows_.size());
  const auto record = [&](const Found& found) {
    for (const Row row : found.rows)
      Raise(matches[row], found.complete ? Exactness::kDistinctive : Exactness::kCommon);
  };
  ASSIGN_OR_RETURN(const Found whole, FindWholeQuery(terms, words));
  record(whole);
  for (const std::string& literal : std::span(literals_).first(std::min(literals_.size(), kMostProbes))) {
    if (literal == bare_query_) continue;
    ASSIGN_OR_RETURN(const Found found, Find(literal, AnchorFor(literal), AnyRow));
    record(found);
  }
  MatchIdentifierTerms(terms, literals_, matches);
  MatchRareNames(terms, text::Names(query_.text), selection_.total.rows, matches);
  RETURN_IF_ERROR(MatchAliases(words, matches));
  return matches;
}

absl::Status ExactChannel::MatchAliases(const WordScores& words, std::span<Exactness> matches) {
  for (const std::string& alias : query_.aliases.first(std::min(query_.aliases.size(), kMostAliasProbes))) {
    ASSIGN_OR_RETURN(const Found found,
                     Find(alias, text::Anchor::kWholeWord, [&](Row row) { return words.bm25[row] > 0; }));
    if (!found.complete) continue;
    for (const Row row : found.rows) Raise(matches[row], Exactness::kRareName);
  }
  return absl::OkStatus();
}

absl::StatusOr<ExactChannel::Found> ExactChannel::FindWholeQuery(std::span<const QueryTerm> terms,
                                                                 const WordScores& words) {
  const text::Anchor anchor = AnchorFor(bare_query_);
  const bool is_one_token = text::Tokens(text::Normalize(bare_query_)).size() == 1;
  const bool is_fragment = is_one_token && (anchor != text::Anchor::kWholeWord ||
                                            text::ClassAt(bare_query_, 0) == text::CharClass::kUnspaced);
  if (terms.empty() || is_fragment) return Find(bare_query_, anchor, AnyRow);

  // A row that holds the query holds all its terms. For most questions none does. Reading those that do costs
  // less than a probe, which pays for every common trigram of a sentence.
  if (words.best_coverage < kFullCoverage) return Found{};
  // By id, because the order of rows depends on the index's past, and only the first are read.
  std::vector<RecordRef> covered;
  for (Row row = 0; row < rows_.size(); ++row) {
    if (words.coverage[row] >= kFullCoverage) covered.push_back(rows_[row].ref());
  }
  std::priority_queue newest(std::less<>(), std::move(covered));
  return Verify(bare_query_, anchor, [&](Visitor visit) -> absl::Status {
    for (; !newest.empty(); newest.pop()) {
      ASSIGN_OR_RETURN(const bool go_on, finder_.Read(newest.top(), visit));
      if (!go_on) break;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<ExactChannel::Found> ExactChannel::Find(std::string_view fragment, text::Anchor anchor,
                                                       absl::FunctionRef<bool(Row)> eligible) {
  const auto wanted = [&](RecordRef ref) {
    const Row row = rows_.Find(ref);
    return row != kNoRow && selection_.Contains(row) && eligible(row);
  };
  return Verify(fragment, anchor, [&](Visitor visit) { return finder_.Propose(fragment, wanted, visit); });
}

absl::StatusOr<ExactChannel::Found> ExactChannel::Verify(std::string_view fragment, text::Anchor anchor,
                                                         absl::FunctionRef<absl::Status(Visitor)> offer) {
  const std::string folded = text::Fold(fragment);
  const size_t enough = std::max(kEnoughMatches, 2 * std::min(query_.limit, rows_.size()));
  size_t reads = 0;
  Found found;
  if (folded.empty()) return found;
  RETURN_IF_ERROR(offer([&](RecordRef ref, std::string_view content) {
    if (text::Contains(text::Fold(content), folded, anchor)) found.rows.push_back(rows_.Find(ref));
    found.complete = found.rows.size() < enough && ++reads < enough * kReadsPerMatch;
    return found.complete;
  }));
  return found;
}

}  // namespace remora::search
