#include "index-service/memory/recall/asked_query.h"

#include "index-service/storage/tables/shared_projects.h"

namespace remora::memory {

absl::Status CompleteAskedQuery(Core& core, const ClientZone& zone, RecallQuery& query) {
  search::Scope& scope = query.scope;
  const bool is_filtered = !scope.kind.empty() || !scope.tags.empty() || !scope.source.empty() ||
                           !scope.channel.empty() || scope.as_of || scope.tier == Tier::kCurated;
  const std::optional<search::Interval> period =
      is_filtered ? std::nullopt : history::PeriodIn(query.text, core.now(), zone);
  return core.Read([&](storage::Connection& snapshot) -> absl::Status {
    if (scope.project) {
      ASSIGN_OR_RETURN(scope.shared, storage::SharedProjects(snapshot, query.agent).All());
    }
    if (!period) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        const int64_t turns,
        storage::CountRecords(snapshot, RecordKind::kMemory, {.agent = query.agent, .tier = Tier::kTurn}, 1));
    if (turns > 0) query.period = period;
    return absl::OkStatus();
  });
}

history::ListQuery ListingOfPeriod(const RecallQuery& query) {
  return {.agent = query.agent,
          .project = query.scope.project,
          .shared = query.scope.shared,
          .period = query.period.value_or(history::kAllTime),
          .with_written = !query.scope.tier,
          .limit = query.limit};
}

}  // namespace remora::memory
