#include "index-service/search/agent_index.h"

#include <algorithm>
#include <iterator>

#include "common/status.h"
#include "index-service/search/context.h"
#include "index-service/search/evidence.h"
#include "index-service/search/explain.h"
#include "index-service/search/fusion.h"
#include "index-service/search/gate.h"
#include "index-service/search/neighbours.h"
#include "index-service/search/rank_fusion.h"
#include "index-service/search/updates.h"
#include "index-service/text/periods.h"

namespace remora::search {
namespace {

// Updates are looked for among this many of the best rows. It does not follow the query's limit, so that a
// shorter answer is the start of a longer one.
constexpr size_t kLeaders = 100;

// Sorts candidates only as far as they are read.
class BestFirst {
 public:
  BestFirst(std::vector<Candidate> candidates, const RowTable& rows)
      : candidates_(std::move(candidates)), rows_(rows) {}

  // Lets `rescore` raise the scores of the best `count`.
  template <typename Rescore>
  void RaiseLeaders(size_t count, Rescore rescore) {
    SortThrough(count);
    const std::span<Candidate> leaders = std::span(candidates_).first(sorted_);
    rescore(leaders);
    std::ranges::sort(leaders, Better());
  }

  // The best that the query does not exclude, up to its limit.
  std::vector<Candidate> Take(const Query& query) {
    std::vector<Candidate> taken;
    for (size_t rank = 0; rank < candidates_.size() && taken.size() < query.limit; ++rank) {
      if (rank >= sorted_) SortThrough(4 * (rank + 1));
      const Candidate& candidate = candidates_[rank];
      if (!query.excluded || !query.excluded(rows_[candidate.row].ref())) taken.push_back(candidate);
    }
    return taken;
  }

  BestFirst Within(Interval period) const {
    std::vector<Candidate> within;
    std::ranges::copy_if(candidates_, std::back_inserter(within),
                         [&](const Candidate& c) { return period.Contains(rows_[c.row].time()); });
    return {std::move(within), rows_};
  }

 private:
  BetterCandidate Better() const { return {&rows_}; }

  void SortThrough(size_t count) {
    count = std::min(count, candidates_.size());
    const std::span<Candidate> rest = std::span(candidates_).subspan(sorted_);
    std::ranges::partial_sort(rest, rest.first(count - sorted_).end(), Better());
    sorted_ = count;
  }

  std::vector<Candidate> candidates_;
  const RowTable& rows_;
  size_t sorted_ = 0;
};

bool AsksHowThingsAre(const Query& query) {
  return !text::AsksAboutEarlier(query.text) && text::NamedPeriods(query.text, query.now).empty();
}

// The best rows, and after them those of the query's period that are not among them.
std::vector<Candidate> Choose(const Query& query, BestFirst& candidates) {
  std::vector<Candidate> chosen = candidates.Take(query);
  if (!query.period) return chosen;
  for (const Candidate& candidate : candidates.Within(*query.period).Take(query)) {
    if (std::ranges::find(chosen, candidate.row, &Candidate::row) == chosen.end())
      chosen.push_back(candidate);
  }
  return chosen;
}

// Gives the scores of rows that do not hold to their stand-ins. Returns, for each row that is better off for
// it, whose score it has.
absl::flat_hash_map<Row, Row> PassToStandIns(const Selection& selection, const RowTable& rows,
                                             std::vector<Candidate>& candidates) {
  absl::flat_hash_map<Row, Row> replaced;
  if (selection.stand_ins.empty()) return replaced;
  absl::flat_hash_map<Row, Candidate> best;
  std::erase_if(candidates, [&](const Candidate& candidate) {
    const auto stand_in = selection.stand_ins.find(candidate.row);
    if (stand_in == selection.stand_ins.end()) return false;
    Candidate& leader = best.try_emplace(stand_in->second, candidate).first->second;
    if (BetterCandidate{&rows}(candidate, leader)) leader = candidate;
    return true;
  });
  for (Candidate& candidate : candidates) {
    const auto passed = best.extract(candidate.row);
    if (!passed || passed.mapped().score <= candidate.score) continue;
    candidate.score = passed.mapped().score;
    replaced[candidate.row] = passed.mapped().row;
  }
  for (const auto& [row, matched] : best) {
    candidates.push_back({row, matched.score});
    replaced[row] = matched.row;
  }
  return replaced;
}

Hit ToHit(const Candidate& candidate, const RowTable& rows, const Evidence& evidence) {
  const Row row = candidate.row;
  return {.ref = rows[row].ref(),
          .score = candidate.score,
          .words = evidence.words.bm25[row],
          .cosine = evidence.meaning.Has(row) ? std::optional(evidence.meaning.cosine[row]) : std::nullopt,
          .literal = evidence.exact[row] >= Exactness::kCommon,
          .coverage = evidence.words.coverage[row],
          .time = rows[row].time()};
}

}  // namespace

void AgentIndex::Put(const Document& document) {
  Remove(document.ref);
  rows_.Append(document);
  words_.Append(document.text);
  vectors_.Append(document.vectors);
}

void AgentIndex::Remove(RecordRef ref) {
  rows_.Retire(ref);
  CompactIfSparse();
}

// Waiting until a fifth of the rows are retired bounds the waste, and makes the cost of each removal constant
// on average.
void AgentIndex::CompactIfSparse() {
  if (rows_.size() - rows_.live_rows() <= rows_.size() / 5) return;
  const Renumbering renumbering = rows_.Compact();
  words_.Compact(renumbering);
  vectors_.Compact(renumbering);
}

absl::StatusOr<Ranking> AgentIndex::Search(const Query& query, TextFinder& finder) const {
  const Selection selection = rows_.Select(query.scope, query.now);
  Ranking ranking{.rows_in_scope = selection.rows.size() - selection.stand_ins.size()};
  ranking.rows_without_vector =
      std::ranges::count_if(selection.rows, [&](Row row) { return vectors_.Count(row) == 0; });
  if (selection.rows.empty() || query.limit == 0) return ranking;

  ASSIGN_OR_RETURN(const Evidence evidence, Gather(query, selection, finder));
  const std::vector<uint8_t> admitted = Admit(evidence, selection, query.precision, query.min_similarity);
  ranking.rows_refused = std::ranges::count_if(
      selection.rows, [&](Row row) { return !admitted[row] && evidence.words.bm25[row] > 0; });

  const bool standardised = query.fusion == Fusion::kStandardised;
  std::vector<Votes> votes(query.explain || !standardised ? rows_.size() : 0);
  std::vector<Candidate> scored =
      standardised
          ? ScoreInContext(query, rows_, words_, selection,
                           Fuse(query.text, evidence, selection, query.explain ? &votes : nullptr), admitted)
          : ScoreByRank(query, evidence, selection, admitted, votes);
  const absl::flat_hash_map<Row, Row> replaced = PassToStandIns(selection, rows_, scored);
  BestFirst candidates(std::move(scored), rows_);
  if (standardised && AsksHowThingsAre(query)) {
    candidates.RaiseLeaders(kLeaders, [&](std::span<Candidate> leaders) {
      LiftUpdates(leaders, rows_, vectors_, evidence, query, selection);
    });
  }

  const std::vector<Candidate> chosen = Choose(query, candidates);
  for (const Candidate& candidate : chosen) {
    ranking.hits.push_back(ToHit(candidate, rows_, evidence));
    if (const auto matched = replaced.find(candidate.row); matched != replaced.end())
      ranking.hits.back().instead_of = rows_[matched->second].ref();
  }
  if (query.explain) ranking.explanation = Explain(query, rows_, selection, evidence, votes, chosen);
  return ranking;
}

absl::StatusOr<Evidence> AgentIndex::Gather(const Query& query, const Selection& selection,
                                            TextFinder& finder) const {
  ExactChannel exact(query, rows_, selection, finder);
  std::vector<QueryTerm> terms = LookUpTerms(query.text, words_, selection);
  RETURN_IF_ERROR(exact.CompleteTerms(terms));
  const size_t own_terms = terms.size();
  AddAliasTerms(query.aliases, words_, selection, terms);
  Evidence evidence{.words = ScoreWords(terms, words_, selection),
                    .meaning = ScoreMeaning(query.vector, vectors_, rows_, selection)};
  ASSIGN_OR_RETURN(evidence.exact, exact.Match(std::span(terms).first(own_terms), evidence.words));
  // The exact channel has needed them, to know where to look.
  if (!query.use_words) evidence.words = ScoreWords({}, words_, selection);
  terms.resize(own_terms);
  evidence.terms = std::move(terms);
  return evidence;
}

std::vector<Neighbour> AgentIndex::Neighbours(const Query& query) const {
  return FindNeighbours(query, rows_, words_, vectors_);
}

Interval AgentIndex::Span(const Scope& scope, absl::Time now) const {
  const Selection selection = rows_.Select(scope, now);
  if (selection.rows.empty()) return {now, now};
  const auto [oldest, newest] =
      std::ranges::minmax(selection.rows, {}, [&](Row row) { return rows_[row].micros; });
  return {std::min(rows_[oldest].time(), now), std::min(rows_[newest].time(), now)};
}

size_t AgentIndex::MemoryBytes() const {
  return sizeof(*this) + rows_.MemoryBytes() + words_.MemoryBytes() + vectors_.MemoryBytes();
}

}  // namespace remora::search
