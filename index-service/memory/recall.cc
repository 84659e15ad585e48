#include "index-service/memory/recall.h"

#include <algorithm>

#include "index-service/memory/cleaning.h"
#include "index-service/memory/exclusions.h"
#include "index-service/memory/previews.h"
#include "index-service/memory/quoting.h"
#include "index-service/memory/record_text.h"
#include "index-service/memory/stored_text_finder.h"
#include "index-service/search/agent_index.h"
#include "index-service/storage/profile_table.h"

namespace remora::memory {
namespace {

using search::Precision;
using storage::Connection;

constexpr int64_t kRowsBeforeProfile = 50;
constexpr int64_t kFullContentBudget = 200'000;

Precision PrecisionFor(const Settings& settings, bool deep) {
  if (settings.recall_precision == "strict") return deep ? Precision::kBalanced : Precision::kStrict;
  return deep || settings.recall_precision == "lenient" ? Precision::kLenient : Precision::kBalanced;
}

storage::RecordFilter ScopeFilter(const RecallQuery& query) {
  return {.agent = query.agent, .project = query.scope.project, .channel = query.scope.channel};
}

// One recall, on one snapshot. Rows are gathered best first.
class Recaller {
 public:
  Recaller(Core& core, const RecallQuery& query, Connection& snapshot, RankedRows& result)
      : core_(core), query_(query), snapshot_(snapshot), result_(result), exclusions_(query.exclude) {}

  absl::Status AddNewest() {
    storage::RecordFilter filter = ScopeFilter(query_);
    filter.order = storage::RecordFilter::Order::kNewestFirst;
    return storage::MemoryTable(snapshot_).Walk(filter, [&](storage::Memory& memory) {
      const bool in_scope =
          query_.scope.source.empty() || search::SourceMatches(query_.scope.source, memory.source_id);
      if (in_scope && !exclusions_.Covers(memory.content)) result_.rows.push_back(Present(memory));
      return result_.rows.size() < query_.limit;
    });
  }

  absl::Status AddMatches(const Embedded& embedded) {
    ASSIGN_OR_RETURN(const search::Ranking ranking, Rank(embedded));
    if (!embedded.vectors.empty()) result_.awaiting_vectors = ranking.rows_without_vector;
    for (const search::Hit& hit : ranking.hits) {
      ASSIGN_OR_RETURN(std::optional<Recalled> row, WithRecord(snapshot_, query_.agent, hit.ref,
                                                               [](auto& record) { return Present(record); }));
      if (!row) continue;  // The index is ahead of the snapshot.
      row->match = hit;
      result_.rows.push_back(*std::move(row));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<search::Ranking> Rank(const Embedded& embedded) {
    search::Query query{.text = query_.text,
                        .scope = query_.scope,
                        .limit = query_.limit,
                        .precision = PrecisionFor(core_.settings(), query_.deep),
                        .min_similarity = static_cast<float>(core_.settings().vector_min_similarity),
                        .now = core_.now()};
    if (!embedded.vectors.empty()) query.vector = embedded.vectors.front();
    if (!exclusions_.empty()) query.excluded = [this](RecordRef ref) { return IsExcluded(ref); };
    StoredTextFinder finder(snapshot_, query_.agent);
    absl::StatusOr<search::Ranking> ranking;
    RETURN_IF_ERROR(
        core_.indexes().With(snapshot_, query_.agent, embedded.model, [&](const search::AgentIndex& index) {
          ranking = index.Search(query, finder);
          return ranking.status();
        }));
    return ranking;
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

  Core& core_;
  const RecallQuery& query_;
  Connection& snapshot_;
  RankedRows& result_;
  const Exclusions exclusions_;
};

// The profile counts towards the limit. It takes the weakest row's place, but never the best one's.
absl::Status AddProfile(Connection& snapshot, const RecallQuery& query, std::vector<Recalled>& rows) {
  if (query.limit == 0 || (query.limit == 1 && !rows.empty())) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::optional<storage::Profile> profile,
                   storage::ProfileTable(snapshot).Find(query.agent));
  if (!profile) return absl::OkStatus();
  int64_t pool = 0;
  for (const RecordKind kind : storage::kRecordKinds) {
    ASSIGN_OR_RETURN(const int64_t count,
                     storage::CountRecords(snapshot, kind, ScopeFilter(query), kRowsBeforeProfile));
    pool += count;
  }
  Recalled row = Present(*profile);
  if (pool < kRowsBeforeProfile || Exclusions(query.exclude).Covers(row.content)) return absl::OkStatus();
  if (rows.size() == query.limit) rows.pop_back();
  rows.push_back(std::move(row));
  return absl::OkStatus();
}

// Spends the budget for whole texts on the best rows, which come first here.
void ApplyPreviews(const RecallQuery& query, int64_t preview_chars, RecallResult& result) {
  Budget budget(kFullContentBudget);
  for (Recalled& row : result.rows) {
    if (!row.ref || (query.full_content && budget.Spend(utf8::Length(row.content)))) continue;
    row.whole_length = CutToPreview(row.content, preview_chars);
    if (query.full_content && row.whole_length) result.full_content_budget = kFullContentBudget;
  }
}

}  // namespace

absl::StatusOr<RankedRows> RankRows(Core& core, const Call& call, const RecallQuery& query) {
  RETURN_IF_ERROR(CheckProject(query.scope.project.value_or("")));
  RETURN_IF_ERROR(CheckLength("query", query.text,
                              std::max<int64_t>(core.settings().max_content_length, 100'000),
                              "MAX_CONTENT_LENGTH"));
  Vectorizer& vectorizer = core.vectorizer();
  const bool blank = utf8::Trim(query.text).empty();
  const Embedded no_vector{.model = vectorizer.current_model()};
  const absl::StatusOr<Embedded> embedded = blank || query.limit == 0 || !vectorizer.enabled()
                                                ? no_vector
                                                : vectorizer.EmbedQuery(query.text, call.deadline);

  RankedRows ranked;
  ranked.query = embedded.ok() ? *embedded : no_vector;
  if (query.limit > 0) {
    RETURN_IF_ERROR(core.database().Read([&](Connection& snapshot) {
      Recaller recaller(core, query, snapshot, ranked);
      return blank ? recaller.AddNewest() : recaller.AddMatches(ranked.query);
    }));
  }
  if (core.settings().degraded_advisory) {
    ranked.advisory = core.advisor().Advise(call.client, vectorizer.state(), embedded.status(),
                                            vectorizer.failed_queries());
  }
  return ranked;
}

absl::StatusOr<RecallResult> Recall(Core& core, const Call& call, const RecallQuery& query) {
  ASSIGN_OR_RETURN(RankedRows ranked, RankRows(core, call, query));
  RecallResult result;
  result.rows = std::move(ranked.rows);
  static_cast<RecallNotes&>(result) = ranked;
  RETURN_IF_ERROR(
      core.database().Read([&](Connection& snapshot) { return AddProfile(snapshot, query, result.rows); }));
  ApplyPreviews(query, core.settings().recall_preview_chars, result);
  RETURN_IF_ERROR(
      AddExcerpts(core, query.agent, QuestionOf(query.text, query.extra_terms, ranked.query), result.rows));
  std::ranges::reverse(result.rows);
  return result;
}

}  // namespace remora::memory
