#include "index-service/search/rank/updates.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <numeric>

#include "index-service/search/rank/paraphrase.h"
#include "index-service/text/literals.h"

namespace remora::search {
namespace {

constexpr float kLift = 0.01F;

// ---- By wording, among the very best rows ----

constexpr size_t kBestRows = 10;

// The least cosine between two rows for the newer to update the older: with words of change, and without.
constexpr float kSameSubject = 0.5F;
constexpr float kSameStatement = 0.9F;

// An update is often worded differently, so it needs only this share of the old row's coverage of the query.
// Without a cosine, words are the only evidence, and it needs more.
constexpr float kCoverageWithCosine = 0.5F;
constexpr float kCoverageAlone = 0.75F;

// ---- By meaning, between notes that were stored on their own ----

// Only the best few rows can be updated this way, and only if they hold this much of the query.
constexpr size_t kAnswers = 3;
constexpr float kAnswerCoverage = 0.4F;
constexpr float kLeastCosine = 0.4F;
// A query with this cosine to a note is a quotation of it, not a question.
constexpr float kQuoted = 0.98F;
// A note that conveys less than this of the query is about something else, whatever its wording.
constexpr float kLeastConveyed = 0.2F;
// To pass such a note, another needs this share of its cosine with the query.
constexpr float kLeastMatch = 0.8F;

// A note is an update if a weighted sum of four features reaches a threshold: how well it conveys the query
// (weight 1), its centred cosine with the older note, its match relative to that note's, and whether it has
// words of change. The numbers are heuristics, tuned on the model-written histories of simulation_test.cc.
// Nothing here derives them, and they may suit other text less well.
constexpr float kMostConveyed = 0.7F;
constexpr float kPairWeight = 0.33F;
constexpr float kMatchWeight = 0.72F;
constexpr float kMostMatch = 1.1F;
constexpr float kChangeWeight = 0.14F;
constexpr float kUpdateThreshold = 1.2F;
// Higher for a fact that was kept current with `supersedes`: a real update would likely have used it too.
constexpr float kMaintainedUpdateThreshold = 1.65F;

class UpdateDetector {
 public:
  UpdateDetector(const Query& query, const Selection& selection, const RowTable& rows,
                 const VectorIndex& vectors, const Evidence& evidence)
      : names_literal_(!text::Literals(query.text).empty()),
        model_similarity_(query.model_similarity),
        rows_(rows),
        vectors_(vectors),
        selection_(selection),
        evidence_(evidence),
        paraphrases_(rows, vectors, selection, evidence.terms) {
    for (const auto& [row, stand_in] : selection.stand_ins) maintained_.insert(stand_in);
  }

  // Unknown for turns, without vectors, and where the scope says too little of the query's terms.
  std::optional<bool> ByMeaning(Row newer, Row older) {
    if (!IsNote(newer) || !IsNote(older) || Cosine(older) <= 0 || Cosine(older) >= kQuoted)
      return std::nullopt;
    if (RerankerRejects(newer, older)) return false;
    if ((names_literal_ && !IsAsExact(newer, older)) || CosineBetween(newer, older) < kLeastCosine)
      return false;
    const std::optional<float> conveyed = paraphrases_.Conveyed(newer, older);
    if (!conveyed) return std::nullopt;
    const bool maintained = maintained_.contains(older);
    if (*conveyed < kLeastConveyed) return false;
    if (!maintained && evidence_[older].coverage < kAnswerCoverage) return std::nullopt;
    const float sum = std::min(*conveyed, kMostConveyed) +
                      kPairWeight * std::max(paraphrases_.CentredCosine(newer, older), 0.0F) +
                      kMatchWeight * std::min(Cosine(newer) / Cosine(older), kMostMatch) +
                      (rows_[newer].cues.tells_change ? kChangeWeight : 0);
    return sum >= (maintained ? kMaintainedUpdateThreshold : kUpdateThreshold) &&
           !(maintained && maintained_.contains(newer));
  }

  // Whether `best` is worded like the answer but about something else, while `other` is about what was asked.
  bool IsLookalike(Row best, Row other) {
    if (names_literal_ || best == other || RerankerRejects(other, best) || !IsNote(best) || !IsNote(other))
      return false;
    return Cosine(other) >= kLeastMatch * Cosine(best) &&
           paraphrases_.Conveyed(best, other).value_or(1) < kLeastConveyed &&
           paraphrases_.Conveyed(other, best) >= 2 * kLeastConveyed;
  }

  bool ByWording(Row newer, Row older) const {
    if (!MayUpdate(newer, older) || RerankerRejects(newer, older) || !IsAsExact(newer, older)) return false;
    const bool tells_change = rows_[newer].cues.tells_change;
    const float coverage = evidence_[newer].coverage;
    const float older_coverage = evidence_[older].coverage;
    const std::optional<float> cosine = CosineBetween(newer, older);
    if (!cosine) return tells_change && older_coverage > 0 && coverage >= kCoverageAlone * older_coverage;
    if (!tells_change) return *cosine >= kSameStatement && coverage >= older_coverage;
    return *cosine >= kSameSubject && coverage >= kCoverageWithCosine * older_coverage;
  }

 private:
  bool IsNote(Row row) const { return selection_.IsNote(row) && evidence_[row].meaning; }
  float Cosine(Row row) const { return OnCommonScale(evidence_[row].meaning->cosine, model_similarity_); }
  std::optional<float> CosineBetween(Row a, Row b) const {
    const std::optional<float> cosine = vectors_.Cosine(a, b);
    return cosine ? std::optional(OnCommonScale(*cosine, model_similarity_)) : std::nullopt;
  }

  bool MayUpdate(Row newer, Row older) const {
    // Turns that share a timestamp are one exchange, not a fact and its revision.
    const bool same_exchange = rows_[newer].micros == rows_[older].micros &&
                               rows_[newer].conversation != kNoConversation &&
                               rows_[newer].conversation == rows_[older].conversation;
    return !same_exchange && (!rows_[newer].captured || rows_[older].captured);
  }

  // Whether the reranker scored `rival` far above `row`.
  bool RerankerRejects(Row row, Row rival) const {
    constexpr float kDecisiveVote = 1.25F;
    return evidence_[rival].votes.reranker - evidence_[row].votes.reranker > kDecisiveVote;
  }

  // An update must match the query at least as literally as the row that it updates.
  bool IsAsExact(Row newer, Row older) const { return evidence_[newer].exact >= evidence_[older].exact; }

  const bool names_literal_;  // The query has an identifier or a quoted phrase.
  const float model_similarity_;
  const RowTable& rows_;
  const VectorIndex& vectors_;
  const Selection& selection_;
  const Evidence& evidence_;
  Paraphrases paraphrases_;
  absl::flat_hash_set<Row> maintained_;  // The current rows of `supersedes` chains.
};

// The ranks of `leaders`, by when each was last stated before `horizon`.
std::vector<size_t> OldestFirst(std::span<const Candidate> leaders, const RowTable& rows,
                                absl::Time horizon) {
  const auto stated = [&](size_t rank) {
    const RowFacts& facts = rows[leaders[rank].row];
    return facts.stated_micros <= absl::ToUnixMicros(horizon) ? facts.stated_micros : facts.micros;
  };
  std::vector<size_t> ranks(leaders.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::sort(ranks, [&](size_t a, size_t b) {
    return stated(a) != stated(b) ? stated(a) < stated(b) : rows.IsNewer(leaders[b].row, leaders[a].row);
  });
  return ranks;
}

// The same fact about another subject can share more words with the query than a reworded answer does. This
// puts the answer first, so that updates are looked for of the right fact.
void LiftAboveLookalike(std::span<Candidate> leaders, UpdateDetector& detector) {
  const auto answer = std::ranges::find_if(
      leaders, [&](const Candidate& c) { return detector.IsLookalike(leaders.front().row, c.row); });
  if (answer == leaders.end()) return;
  answer->score = leaders.front().score + kLift;
  std::rotate(leaders.begin(), answer, answer + 1);
}

// Each is lifted above one that has been lifted already, so that a chain of updates ends with its last.
void LiftByWording(std::span<Candidate> leaders, std::vector<size_t> order, UpdateDetector& detector) {
  std::erase_if(order, [](size_t rank) { return rank >= kBestRows; });
  for (size_t i = 1; i < order.size(); ++i) {
    Candidate& newer = leaders[order[i]];
    for (const size_t rank : std::span(order).first(i)) {
      const Candidate& older = leaders[rank];
      if (older.score >= newer.score && detector.ByWording(newer.row, older.row) &&
          !detector.ByMeaning(newer.row, older.row).has_value()) {
        newer.score = older.score + kLift;
      }
    }
  }
}

// Each is judged against the answer itself, since a chain of paraphrases would drift off its subject.
void LiftByMeaning(std::span<Candidate> leaders, std::span<const Candidate> unlifted,
                   std::span<const size_t> order, UpdateDetector& detector) {
  for (size_t answer = 0; answer < std::min(kAnswers, leaders.size()); ++answer) {
    float highest = unlifted[answer].score;
    for (const size_t rank : std::span(std::ranges::find(order, answer) + 1, order.end())) {
      Candidate& newer = leaders[rank];
      if (rank < answer || !detector.ByMeaning(newer.row, leaders[answer].row).value_or(false)) continue;
      highest += kLift;
      newer.score = std::max(newer.score, highest);
    }
  }
}

}  // namespace

void LiftUpdates(std::span<Candidate> leaders, const RowTable& rows, const VectorIndex& vectors,
                 const Evidence& evidence, const Query& query, const Selection& selection) {
  UpdateDetector detector(query, selection, rows, vectors, evidence);
  LiftAboveLookalike(leaders, detector);
  const std::vector<size_t> order =
      OldestFirst(leaders, rows, query.scope.as_of.value_or(absl::InfiniteFuture()));
  const std::vector<Candidate> unlifted(leaders.begin(), leaders.end());
  LiftByWording(leaders, order, detector);
  LiftByMeaning(leaders, unlifted, order, detector);
}

}  // namespace remora::search
