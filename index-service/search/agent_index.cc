#include "index-service/search/agent_index.h"

#include <algorithm>

#include "common/status.h"
#include "index-service/search/context.h"
#include "index-service/search/evidence.h"
#include "index-service/search/fusion.h"
#include "index-service/search/gate.h"
#include "index-service/search/updates.h"
#include "index-service/text/periods.h"

namespace remora::search {
namespace {

// Updates are looked for among this many of the best rows. It does not follow the query's limit, so that a
// shorter answer is the start of a longer one.
constexpr size_t kLeaders = 10;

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

  const Candidate& At(size_t rank) {
    if (rank >= sorted_) SortThrough(4 * (rank + 1));
    return candidates_[rank];
  }

  size_t size() const { return candidates_.size(); }

 private:
  struct Order {
    const RowTable* rows;
    bool operator()(const Candidate& a, const Candidate& b) const {
      return a.score != b.score ? a.score > b.score : rows->IsNewer(a.row, b.row);
    }
  };

  Order Better() const { return {&rows_}; }

  void SortThrough(size_t count) {
    count = std::min(count, size());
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

Hit ToHit(const Candidate& candidate, RecordRef ref, const Evidence& evidence) {
  const Row row = candidate.row;
  return {.ref = ref,
          .score = candidate.score,
          .words = evidence.words.bm25[row],
          .cosine = evidence.meaning.Has(row) ? std::optional(evidence.meaning.cosine[row]) : std::nullopt,
          .literal = evidence.exact[row] >= Exactness::kCommon};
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
  const Selection selection = rows_.Select(query.scope);
  Ranking ranking{.rows_in_scope = selection.rows.size()};
  ranking.rows_without_vector =
      std::ranges::count_if(selection.rows, [&](Row row) { return vectors_.Count(row) == 0; });
  if (selection.rows.empty() || query.limit == 0) return ranking;

  ExactChannel exact(query, rows_, selection, finder);
  std::vector<QueryTerm> terms = LookUpTerms(query.text, words_, selection);
  RETURN_IF_ERROR(exact.CompleteTerms(terms));
  Evidence evidence{.words = ScoreWords(terms, words_, selection),
                    .meaning = ScoreMeaning(query.vector, vectors_, rows_, selection)};
  ASSIGN_OR_RETURN(evidence.exact, exact.Match(terms, evidence.words));

  const std::vector<float> fused = Fuse(query.text, evidence, selection);
  const std::vector<uint8_t> admitted = Admit(evidence, selection, query.precision, query.min_similarity);
  BestFirst candidates(ScoreInContext(query, rows_, words_, selection, fused, admitted), rows_);
  if (AsksHowThingsAre(query)) {
    candidates.RaiseLeaders(
        kLeaders, [&](std::span<Candidate> leaders) { LiftUpdates(leaders, rows_, vectors_, evidence); });
  }

  for (size_t rank = 0; rank < candidates.size() && ranking.hits.size() < query.limit; ++rank) {
    const Candidate& candidate = candidates.At(rank);
    const RecordRef ref = rows_[candidate.row].ref();
    if (!query.excluded || !query.excluded(ref)) ranking.hits.push_back(ToHit(candidate, ref, evidence));
  }
  return ranking;
}

size_t AgentIndex::MemoryBytes() const {
  return sizeof(*this) + rows_.MemoryBytes() + words_.MemoryBytes() + vectors_.MemoryBytes();
}

}  // namespace remora::search
