#include "index-service/search/searcher.h"

#include <algorithm>
#include <iterator>

#include "common/status.h"
#include "index-service/search/rank/chat_signals.h"
#include "index-service/search/rank/choice.h"
#include "index-service/search/rank/context.h"
#include "index-service/search/rank/explain.h"
#include "index-service/search/rank/fusion.h"
#include "index-service/search/rank/gate.h"
#include "index-service/search/rank/rank_fusion.h"
#include "index-service/search/rank/shortlist.h"
#include "index-service/search/rank/signals.h"
#include "index-service/search/rank/updates.h"

namespace remora::search {
namespace {

// Updates are looked for among this many of the best rows. Neither this nor the shortlist's depth varies with
// an ordinary limit, so that a shorter answer is a prefix of a longer one.
constexpr size_t kLeaders = 100;
// The more rows there are, the more of them lie within the scan's error of the best.
constexpr size_t kShallowShortlist = 128;
constexpr size_t kDeepShortlist = 256;
constexpr size_t kRowsForDeepShortlist = 32768;

// A turn's score depends on its neighbours, so the turns around the best contenders (the seeds) are scored
// too: the neighbours, and their neighbours. The very best seeds get a wider window, because they raise their
// whole conversation.
constexpr size_t kWideSeeds = 8;
constexpr size_t kWideReach = 32;
constexpr size_t kNarrowSeeds = 64;
constexpr size_t kNarrowReach = 2 * kNeighbourReach;

// The results of the word channel and the exact channel, for every row.
struct TextMatches {
  std::vector<QueryTerm> terms;
  WordScores scores;
  std::vector<Exactness> exact;
};

absl::StatusOr<TextMatches> MatchText(const IndexParts& index, const Query& query, const Selection& selection,
                                      TextFinder& finder) {
  ExactChannel exact(query, index.rows, selection, finder);
  TextMatches matches{.terms = LookUpTerms(query.text, index.words, selection)};
  RETURN_IF_ERROR(exact.CompleteTerms(matches.terms));
  const size_t own_terms = matches.terms.size();
  AddAliasTerms(query.aliases, index.words, selection, matches.terms);
  matches.scores = ScoreWords(matches.terms, index.words, selection);
  matches.terms.resize(own_terms);
  ASSIGN_OR_RETURN(matches.exact, exact.Match(matches.terms, matches.scores));
  // The word scores are cleared only now, because the exact channel reads them.
  if (!query.use_words) matches.scores = ScoreWords({}, index.words, selection);
  return matches;
}

class Searcher {
 public:
  Searcher(const IndexParts& index, const Query& query, const Selection& selection, TextMatches matches)
      : index_(index),
        rows_(index.rows),
        query_(query),
        selection_(selection),
        words_(std::move(matches.scores)),
        exact_(std::move(matches.exact)),
        meaning_(query.vector, index.vectors, index.rows, selection),
        fuser_(words_, meaning_, query.fluency),
        signals_(query, index.rows, selection),
        evidence_{.terms = std::move(matches.terms),
                  .rows_in_scope = selection.total.rows,
                  .best_coverage = words_.best_coverage,
                  .familiarity = words_.familiarity} {}

  // Tries again with a deeper shortlist if half of one was excluded or merged into stand-ins.
  void Run(Ranking& ranking) {
    const size_t least = selection_.total.rows < kRowsForDeepShortlist ? kShallowShortlist : kDeepShortlist;
    for (size_t depth = std::max(least, 2 * std::min(query_.limit, rows_.size()));; depth *= 8) {
      const bool exhaustive = query_.exhaustive || (meaning_.usable() && index_.signs.pivot().empty()) ||
                              selection_.total.rows <= std::max(kLargestExhaustiveScope, 4 * depth);
      evidence_.contenders.clear();
      if (exhaustive) {
        AddContenders(selection_.Rows());
      } else {
        AddShortlist(depth);
      }
      const size_t wasted = Rank(ranking);
      if (exhaustive || wasted < depth / 2) return;
    }
  }

 private:
  // Scores in full those of `rows` that are not contenders yet.
  void AddContenders(std::vector<Row> rows) {
    std::vector<Contender>& contenders = evidence_.contenders;
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    std::erase_if(rows,
                  [&](Row row) { return std::ranges::binary_search(contenders, row, {}, &Contender::row); });
    const std::vector<std::optional<Closeness>> closeness = meaning_.Score(rows);
    const auto before = std::ssize(contenders);
    contenders.reserve(contenders.size() + rows.size());
    for (size_t i = 0; const Row row : rows) {
      Contender& contender = contenders.emplace_back(
          Contender{row, words_.bm25[row], words_.coverage[row], exact_[row], closeness[i++]});
      contender.votes = fuser_.Fuse(contender);
    }
    std::ranges::inplace_merge(contenders, contenders.begin() + before, {}, &Contender::row);
  }

  void AddShortlist(size_t depth) {
    const SignScan scan = meaning_.usable() ? meaning_.Scan(index_.signs) : SignScan();
    AddContenders(Shortlist({rows_, index_.vectors, selection_, words_, exact_, fuser_, signals_,
                             meaning_.usable() ? &scan : nullptr, meaning_.sample(), query_.period},
                            depth));
    AddContenders(TurnsAroundSeeds());
    std::vector<Row> stand_ins;
    for (const Contender& contender : evidence_.contenders) {
      if (const auto found = selection_.stand_ins.find(contender.row); found != selection_.stand_ins.end())
        stand_ins.push_back(found->second);
    }
    AddContenders(std::move(stand_ins));
  }

  std::vector<Row> TurnsAroundSeeds() const {
    std::vector<Candidate> seeds;
    for (const Contender& contender : evidence_.contenders) {
      if (rows_[contender.row].conversation != kNoConversation)
        seeds.push_back(
            {contender.row, signals_.AddTo(StandaloneScore(contender.votes.Sum()), contender.row)});
    }
    const size_t count = std::min(seeds.size(), kNarrowSeeds);
    std::ranges::partial_sort(seeds, seeds.begin() + static_cast<ptrdiff_t>(count), BetterCandidate{&rows_});
    std::vector<Row> around;
    for (size_t rank = 0; rank < count; ++rank) {
      std::ranges::copy(
          TurnsAround(seeds[rank].row, rank < kWideSeeds ? kWideReach : kNarrowReach, rows_, selection_),
          std::back_inserter(around));
    }
    return around;
  }

  std::vector<Candidate> Score() {
    Admit(evidence_, query_.precision, query_.min_similarity);
    if (query_.fusion != Fusion::kStandardised) return ScoreByRank(query_, evidence_.contenders);
    AddRerankerVotes(query_, rows_, evidence_);
    return ScoreInContext(query_, rows_, selection_, signals_, evidence_.contenders);
  }

  // Returns how many candidates were excluded, or merged into a stand-in.
  size_t Rank(Ranking& ranking) {
    std::vector<Candidate> scored = Score();
    const size_t before = scored.size();
    const absl::flat_hash_map<Row, Row> replaced = PassToStandIns(selection_, rows_, scored);
    const size_t merged = before - scored.size();
    BestFirst candidates(std::move(scored), rows_);
    const bool asks_about_present = !text::AsksAboutEarlier(query_.text) && !signals_.names_a_period();
    if (query_.fusion == Fusion::kStandardised && asks_about_present) {
      candidates.RaiseLeaders(kLeaders, [&](std::span<Candidate> leaders) {
        LiftUpdates(leaders, rows_, index_.vectors, evidence_, query_, selection_);
      });
    }

    const std::vector<Candidate> chosen = candidates.Choose(query_);
    ranking.hits.clear();
    for (const Candidate& candidate : chosen) {
      ranking.hits.push_back(ToHit(candidate));
      if (const auto matched = replaced.find(candidate.row); matched != replaced.end())
        ranking.hits.back().instead_of = rows_[matched->second].ref();
    }
    ranking.gate_refused = std::ranges::any_of(evidence_.contenders,
                                               [](const Contender& c) { return !c.admitted && c.bm25 > 0; });
    if (query_.explain) ranking.explanation = Explain(query_, rows_, evidence_, chosen);
    return candidates.passed_over() + (chosen.size() < query_.limit ? merged : 0);
  }

  Hit ToHit(const Candidate& candidate) const {
    const Contender& found = evidence_[candidate.row];
    return {.ref = rows_[found.row].ref(),
            .score = candidate.score,
            .words = found.bm25,
            .cosine = found.meaning ? std::optional(found.meaning->cosine) : std::nullopt,
            .literal = found.exact >= Exactness::kCommon,
            .coverage = found.coverage,
            .time = rows_[found.row].time(),
            .reply_to = QuestionBefore(found.row)};
  }

  std::optional<RecordRef> QuestionBefore(Row row) const {
    const std::vector<Row> around = TurnsAround(row, 1, rows_, selection_);
    const bool asks = !around.empty() && around.front() != row && rows_[around.front()].cues.asks;
    return asks ? std::optional(rows_[around.front()].ref()) : std::nullopt;
  }

  const IndexParts& index_;
  const RowTable& rows_;
  const Query& query_;
  const Selection& selection_;
  const WordScores words_;
  const std::vector<Exactness> exact_;
  const MeaningChannel meaning_;
  const Fuser fuser_;
  const RowSignals signals_;
  Evidence evidence_;
};

}  // namespace

absl::StatusOr<Ranking> SearchIn(const IndexParts& index, const Query& query, TextFinder& finder) {
  const Selection selection = index.rows.Select(query.scope, query.now);
  Ranking ranking{.rows_in_scope = selection.total.rows - selection.stand_ins.size(),
                  .rows_without_vector = selection.total.awaiting};
  if (selection.total.rows == 0 || query.limit == 0) return ranking;
  ASSIGN_OR_RETURN(TextMatches matches, MatchText(index, query, selection, finder));
  Searcher(index, query, selection, std::move(matches)).Run(ranking);
  return ranking;
}

}  // namespace remora::search
