#include "index-service/memory/recall/recaller.h"

#include <absl/time/clock.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/changes/edits.h"
#include "index-service/memory/recall/exclusions.h"
#include "index-service/memory/calibration/precision.h"
#include "index-service/memory/recall/recall_confidence.h"
#include "index-service/memory/recall/recall_order.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/memory/recall/rerank.h"
#include "index-service/resident/stored_text_finder.h"
#include "index-service/search/agent_index.h"

namespace remora::memory {
namespace {

using storage::Connection;

// Confidence and priors choose among this many rows. It does not follow the limit, so that a shorter answer
// is the start of a longer one.
constexpr size_t kReorderDepth = 100;

// What happened today is found without a cue's help.
constexpr absl::Duration kRecent = absl::Hours(24);

class Recaller {
 public:
  Recaller(Core& core, Connection& snapshot, const RecallQuery& query, const QueryMeaning& meaning,
           absl::Time deadline)
      : core_(core),
        settings_(core.settings()),
        snapshot_(snapshot),
        query_(query),
        exclusions_(query.exclude),
        now_(core.now()),
        fluency_(meaning.fluency),
        deadline_(deadline) {
    result_.query = meaning.embedded;
    trace_ = {.settings = &settings_,
              .agent = query.agent,
              .scope = query.scope,
              .limit = query.limit,
              .deep = query.deep};
  }

  absl::StatusOr<RankedRows> Run() && {
    if (query_.limit > 0) RETURN_IF_ERROR(utf8::Trim(query_.text).empty() ? AddNewest() : AddMatches());
    trace_.into_cut = Refs();
    if (result_.rows.size() > query_.limit) result_.rows.resize(query_.limit);
    if (query_.trace) {
      trace_.model = core_.vectorizer().state().model;
      result_.trace = std::move(trace_);
    }
    return std::move(result_);
  }

 private:
  absl::Status AddNewest() {
    if (query_.time_cue) result_.time_cue = {.ignored = "empty_query"};
    trace_.depth = query_.limit;
    trace_.searches.emplace_back("newest memories");
    const search::Scope& scope = query_.scope;
    storage::RecordFilter filter = NewestFirst();
    filter.tier = scope.tier.value_or(Tier::kCurated);
    absl::StatusOr<bool> earlier = false;
    RETURN_IF_ERROR(storage::MemoryTable(snapshot_).Walk(filter, [&](storage::Memory& memory) {
      if (search::SourceMatches(scope.source, memory.source_id) && scope.Wants(memory.traits) &&
          scope.Holds(memory.traits.validity, memory.time(), now_) && !exclusions_.Covers(memory.content)) {
        earlier = TakeTextAsOf(snapshot_, scope.as_of, memory);
        result_.rows.push_back(Present(memory));
      }
      return earlier.ok() && result_.rows.size() < query_.limit;
    }));
    return earlier.status();
  }

  absl::Status AddMatches() {
    ASSIGN_OR_RETURN(search::Query query, SearchQuery());
    ASSIGN_OR_RETURN(const std::vector<search::Opinion> opinions, Opinions(query));
    query.opinions = opinions;
    const absl::Time start = absl::Now();
    search::Ranking ranking;
    RETURN_IF_ERROR(core_.indexes().With(
        snapshot_, query_.agent, result_.query.model, [&](const search::AgentIndex& index) -> absl::Status {
          if (query_.time_cue || settings_.confidence_enabled || Reorders(settings_))
            span_ = index.Span(query_.scope, now_);
          ASSIGN_OR_RETURN(ranking, query_.time_cue ? SearchWithCue(index, query, *query_.time_cue)
                                                    : Search(index, query, "all rows"));
          return absl::OkStatus();
        }));
    const absl::Time searched = absl::Now();
    RETURN_IF_ERROR(Read(ranking.hits));
    Order();
    Note(std::move(ranking));
    trace_.timing.insert({{"retrieve_and_score", searched - start}, {"order", absl::Now() - searched}});
    return absl::OkStatus();
  }

  // A search of its own finds the rows to be read, so that the index is not held while the reranker works.
  absl::StatusOr<std::vector<search::Opinion>> Opinions(search::Query query) {
    std::vector<search::Opinion> opinions;
    // The other orders have no place for the reranker's vote.
    if (!query_.deep || core_.reranker().state().phase == embed::EmbedderState::Phase::kOff ||
        query.fusion != search::Fusion::kStandardised || !RerankerReads(query.text)) {
      return opinions;
    }
    const absl::Time start = absl::Now();
    query.limit = kRerankedRows;
    query.explain = false;
    search::Ranking leaders;
    RETURN_IF_ERROR(core_.indexes().With(
        snapshot_, query_.agent, result_.query.model, [&](const search::AgentIndex& index) -> absl::Status {
          ASSIGN_OR_RETURN(leaders, Search(index, query, "all rows, for the reranker"));
          return absl::OkStatus();
        }));
    if (leaders.hits.size() < 2) return opinions;
    absl::StatusOr<std::vector<search::Opinion>> read =
        Rerank(core_, snapshot_, query_.agent, {query_.text, result_.query}, leaders.hits, deadline_);
    trace_.timing["rerank"] = absl::Now() - start;
    if (read.ok()) return read;
    trace_.suspected.emplace_back("not_reranked");
    if (settings_.degraded_advisory) result_.advisory = NotReranked(core_.reranker().state(), read.status());
    return opinions;
  }

  absl::StatusOr<search::Query> SearchQuery() {
    ASSIGN_OR_RETURN(const GateSettings gate,
                     GateSettingsFor(snapshot_, core_, query_.agent, result_.query.model, query_.deep));
    search::Query query{.text = query_.text,
                        .scope = query_.scope,
                        .limit = Reorders(settings_) ? std::max(query_.limit, kReorderDepth) : query_.limit,
                        .precision = query_.strict ? search::Precision::kStrict : gate.precision,
                        .min_similarity = static_cast<float>(gate.min_similarity),
                        .model_similarity = static_cast<float>(core_.model_similarity()),
                        .fluency = fluency_.value_or(0),
                        .now = now_,
                        .aliases = query_.extra_terms,
                        .fusion = FusionOf(settings_),
                        .rrf_k = static_cast<float>(settings_.rrf_k),
                        .use_words = settings_.fts_enabled,
                        .explain = query_.trace};
    if (!result_.query.vectors.empty()) query.vector = result_.query.vectors.front();
    if (!exclusions_.empty()) query.excluded = [this](RecordRef ref) { return IsExcluded(ref); };
    if (!fluency_) trace_.suspected.emplace_back("script_not_tested");
    trace_.depth = query.limit;
    trace_.calibrated = gate.calibrated;
    return query;
  }

  absl::StatusOr<search::Ranking> Search(const search::AgentIndex& index, const search::Query& query,
                                         std::string_view what) {
    trace_.searches.push_back(what);
    StoredTextFinder finder(snapshot_, query_.agent);
    return index.Search(query, finder);
  }

  absl::StatusOr<search::Ranking> SearchWithCue(const search::AgentIndex& index, search::Query query,
                                                const TimeCue& cue) {
    const search::Interval named = NamedPeriod(cue, span_, now_);
    CueReport& report = result_.time_cue.emplace(CueReport{.period = named, .certainty = cue.certainty});
    if (named.start >= now_ - kRecent) {
      report.ignored = "recent_only";
      return Search(index, query, "all rows");
    }
    const search::Interval period = Widened(named, cue.certainty);
    report.period = query.period = period;
    ASSIGN_OR_RETURN(search::Ranking ranking, Search(index, query, "all rows, and the cued period"));
    const auto is_cued = [&](const search::Hit& hit) { return period.Contains(hit.time); };
    if (cue.certainty == Certainty::kVague || std::ranges::any_of(ranking.hits, is_cued)) return ranking;

    report.revised = true;
    report.certainty = cue.certainty == Certainty::kSure ? Certainty::kLikely : Certainty::kVague;
    report.period = query.period = Widened(named, report.certainty);
    return Search(index, query, "all rows, and a wider period");
  }

  absl::Status Read(std::span<const search::Hit> hits) {
    ASSIGN_OR_RETURN(const std::optional<absl::Time> latest_episode, LatestEpisode());
    const Ageing ageing(settings_, now_, span_, latest_episode);
    for (const search::Hit& hit : hits) {
      absl::StatusOr<bool> earlier = false;
      const auto present = [&](auto& record) {
        earlier = TakeTextAsOf(snapshot_, query_.scope.as_of, record);
        Standing standing{.prior = ageing.PriorOf(hit)};
        if (settings_.confidence_enabled) standing.confidence = ageing.ConfidenceOf(record, hit, query_.deep);
        Recalled row = Present(record);
        row.match = hit;
        row.standing = standing;
        row.earlier_text = earlier.value_or(false);
        return row;
      };
      ASSIGN_OR_RETURN(std::optional<Recalled> row, WithRecord(snapshot_, query_.agent, hit.ref, present));
      RETURN_IF_ERROR(earlier.status());
      if (row) result_.rows.push_back(*std::move(row));  // Or else the index is ahead of the snapshot.
    }
    return absl::OkStatus();
  }

  void Order() {
    std::vector<Recalled>& rows = result_.rows;
    std::optional<CueReport>& cue = result_.time_cue;
    trace_.into_scoring = Refs();
    Reorder(settings_, query_.limit, rows);
    if (cue && cue->period && cue->ignored.empty()) MarkCued(*cue->period, rows);
    trace_.into_autocut = Refs();
    Autocut(settings_, query_.limit, rows);
    trace_.into_cue = Refs();
    if (cue) trace_.seated = RaiseCued(query_.limit, rows, *cue);
  }

  void Note(search::Ranking ranking) {
    const bool has_vector = !result_.query.vectors.empty();
    result_.awaiting_vectors = has_vector ? ranking.rows_without_vector : 0;
    result_.rows_in_scope = ranking.rows_in_scope;
    result_.gate_refused = ranking.gate_refused;
    trace_.pool = ranking.rows_in_scope;
    trace_.search = std::move(ranking.explanation);
    if (ranking.rows_in_scope == 0) trace_.suspected.emplace_back("empty_scope");
    if (!has_vector) trace_.suspected.emplace_back("no_query_vector");
    if (result_.awaiting_vectors > 0) trace_.suspected.emplace_back("rows_await_vectors");
    if (result_.gate_refused && result_.rows.empty()) trace_.suspected.emplace_back("gate_refused_all");
  }

  // When the scope's newest episode was archived, if that matters.
  absl::StatusOr<std::optional<absl::Time>> LatestEpisode() const {
    std::optional<absl::Time> latest;
    if (!settings_.episode_penalty_enabled) return latest;
    RETURN_IF_ERROR(
        storage::EpisodeTable(snapshot_).Walk(NewestFirst(), [&](const storage::Episode& episode) {
          if (!episode.is_digest()) latest = episode.created;
          return !latest;
        }));
    return latest;
  }

  storage::RecordFilter NewestFirst() const {
    storage::RecordFilter filter = ScopeFilter(query_);
    filter.order = storage::RecordFilter::Order::kNewestFirst;
    return filter;
  }

  // An episode is excluded by its summary, with or without the label that recall gives it. A row that
  // cannot be read is let through, so that reading it again reports the error.
  bool IsExcluded(RecordRef ref) const {
    const auto covered = WithRecord(snapshot_, query_.agent, ref, [&](auto& record) {
      return exclusions_.Covers(BodyOf(record)) ||
             (ref.kind == RecordKind::kEpisode && exclusions_.Covers(Present(record).content));
    });
    return covered.ok() && covered->value_or(true);
  }

  RecallTrace::Refs Refs() const {
    RecallTrace::Refs refs;
    for (const Recalled& row : result_.rows) refs.push_back(row.ref.value_or(RecordRef()));
    return refs;
  }

  Core& core_;
  const Settings& settings_;
  Connection& snapshot_;
  const RecallQuery& query_;
  const Exclusions exclusions_;
  const absl::Time now_;
  const std::optional<float> fluency_;
  const absl::Time deadline_;
  search::Interval span_;  // Of the scope's rows, if anything needs it.
  RankedRows result_;
  RecallTrace trace_;
};

}  // namespace

storage::RecordFilter ScopeFilter(const RecallQuery& query) {
  return {.agent = query.agent, .project = query.scope.project, .channel = query.scope.channel};
}

absl::StatusOr<RankedRows> RankInSnapshot(Core& core, Connection& snapshot, const RecallQuery& query,
                                          const QueryMeaning& meaning, absl::Time deadline) {
  return Recaller(core, snapshot, query, meaning, deadline).Run();
}

}  // namespace remora::memory
