#include "index-service/memory/recall/recall.h"

#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/memory/recall/exclusions.h"
#include "index-service/memory/recall/quoting.h"
#include "index-service/memory/recall/recaller.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {
namespace {

using storage::Connection;

constexpr int64_t kRowsBeforeProfile = 50;
constexpr int64_t kFullContentBudget = 200'000;

// Counting a small project's rows in the database means reading all of the agent's, so the index's count is
// preferred.
absl::StatusOr<int64_t> CountPool(Connection& snapshot, const RecallQuery& query,
                                  std::optional<size_t> rows_in_scope) {
  if (rows_in_scope && query.scope.source.empty()) return static_cast<int64_t>(*rows_in_scope);
  int64_t pool = 0;
  for (const RecordKind kind : storage::kRecordKinds) {
    ASSIGN_OR_RETURN(const int64_t count,
                     storage::CountRecords(snapshot, kind, ScopeFilter(query), kRowsBeforeProfile));
    pool += count;
  }
  return pool;
}

// The profile counts towards the limit. It takes the weakest row's place, but never the best one's.
absl::Status AddProfile(Connection& snapshot, const RecallQuery& query, std::optional<size_t> rows_in_scope,
                        std::vector<Recalled>& rows) {
  const search::Scope& scope = query.scope;
  const bool filtered =
      !scope.kind.empty() || !scope.tags.empty() || scope.as_of || scope.tier == Tier::kTurn;
  if (filtered || query.limit == 0 || (query.limit == 1 && !rows.empty())) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::optional<storage::Profile> profile,
                   storage::ProfileTable(snapshot).Find(query.agent));
  if (!profile) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t pool, CountPool(snapshot, query, rows_in_scope));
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
  RETURN_IF_ERROR(CheckKind(query.scope.kind));
  RETURN_IF_ERROR(CheckLength("query", query.text,
                              std::max<int64_t>(core.settings().max_content_length, 100'000),
                              "MAX_CONTENT_LENGTH"));
  const absl::Time start = absl::Now();
  Vectorizer& vectorizer = core.vectorizer();
  const bool blank = utf8::Trim(query.text).empty();
  const Embedded no_vector{.model = vectorizer.current_model()};
  const absl::StatusOr<Embedded> embedded = blank || query.limit == 0 || !vectorizer.enabled()
                                                ? no_vector
                                                : vectorizer.EmbedQuery(query.text, call.deadline);
  QueryMeaning meaning{.embedded = embedded.value_or(no_vector)};
  if (!meaning.embedded.vectors.empty())
    meaning.fluency = core.fluency().Of(query.text, meaning.embedded.model, call.deadline);
  const absl::Duration embedding_time = absl::Now() - start;

  ASSIGN_OR_RETURN(RankedRows ranked, core.database().Get([&](Connection& snapshot) {
    return RankInSnapshot(core, snapshot, query, meaning, call.deadline);
  }));
  if (ranked.trace) {
    ranked.trace->timing["embed"] = embedding_time;
    ranked.trace->timing["total"] = absl::Now() - start;
  }
  if (core.settings().degraded_advisory) {
    std::optional<Advisory> advisory = core.advisor().Advise(call.client, vectorizer.state(),
                                                             embedded.status(), vectorizer.failed_queries());
    if (advisory) ranked.advisory = std::move(advisory);
  }
  return ranked;
}

void CountRecalls(Core& core, const Call& call, const RecallQuery& query, std::span<const Recalled> rows) {
  if (!core.settings().confidence_enabled || call.paused || call.only_reads || query.deep) return;
  std::vector<int64_t> ids;
  for (const Recalled& row : rows) {
    if (row.match && row.match->ref.kind == RecordKind::kMemory) ids.push_back(row.match->ref.id);
  }
  if (ids.empty()) return;
  const std::string now = FormatRowTime(core.now());
  const auto counted = core.WriteOnce(call, [&](Connection& connection) -> absl::StatusOr<storage::Receipt> {
    for (const int64_t id : ids) RETURN_IF_ERROR(storage::CountRecall(connection, query.agent, id, now));
    return storage::Receipt();
  });
  if (!counted.ok()) spdlog::warn("a recall was not counted: {}", Message(counted.status()));
}

absl::StatusOr<RecallResult> Recall(Core& core, const Call& call, const RecallQuery& query) {
  ASSIGN_OR_RETURN(RankedRows ranked, RankRows(core, call, query));
  RecallResult result;
  result.rows = std::move(ranked.rows);
  static_cast<RecallNotes&>(result) = ranked;
  RETURN_IF_ERROR(core.database().Read(
      [&](Connection& snapshot) { return AddProfile(snapshot, query, ranked.rows_in_scope, result.rows); }));
  CountRecalls(core, call, query, result.rows);
  ApplyPreviews(query, core.settings().recall_preview_chars, result);
  RETURN_IF_ERROR(
      AddExcerpts(core, query.agent, QuestionOf(query.text, query.extra_terms, ranked.query), result.rows));
  std::ranges::reverse(result.rows);
  return result;
}

}  // namespace remora::memory
