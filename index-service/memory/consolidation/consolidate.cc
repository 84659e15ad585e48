#include "index-service/memory/consolidation/consolidate.h"

#include <algorithm>

#include "index-service/memory/changes/undo.h"
#include "index-service/memory/consolidation/stages.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::consolidation {
namespace {

using storage::Connection;
using storage::Memory;

// Bounds how long other writers wait.
constexpr size_t kStepsPerWrite = 32;

struct Plan {
  std::vector<Step> steps;
  absl::Time made;
};

absl::StatusOr<Plan> MakePlan(memory::Core& core, Connection& snapshot, const Request& request,
                              Report& report) {
  Draft draft(core, snapshot, request);
  ASSIGN_OR_RETURN(const Survey survey, TakeSurvey(draft));
  RETURN_IF_ERROR(RetireDuplicates(draft, survey));
  RETURN_IF_ERROR(SettleCandidates(draft, survey));
  if (!request.unattended) {
    ASSIGN_OR_RETURN(report.review, FindPairs(draft, survey));
  }
  report.next_due = draft.next_due();
  return Plan{std::move(draft.steps()), draft.now()};
}

void AddToReport(const Step& step, Report& report) {
  if (step.promoted) report.promoted.push_back(*step.promoted);
  report.retired.insert(report.retired.end(), step.retired.begin(), step.retired.end());
}

// The memories that `step` changes, as they are to be. None if it no longer applies.
absl::StatusOr<std::vector<Memory>> Prepare(Connection& connection, const std::string& agent,
                                            const Step& step) {
  std::vector<Memory> changed;
  for (const Change& change : step.changes) {
    ASSIGN_OR_RETURN(std::optional<Memory> memory, storage::MemoryTable(connection).Find(agent, change.id));
    if (!memory) return std::vector<Memory>();
    const Change found = ChangeOf(*memory);
    if (found.text_hash != change.text_hash || found.before != change.before) return std::vector<Memory>();
    if (change.after == change.before) continue;
    if (memory->locked) return std::vector<Memory>();
    memory->project = change.after.project;
    memory->traits = change.after.traits;
    changed.push_back(*std::move(memory));
  }
  return changed;
}

// Returns the steps that took effect.
absl::StatusOr<std::vector<const Step*>> Apply(memory::Core& core, Connection& connection,
                                               const std::string& agent, int64_t run,
                                               std::span<const Step> steps, absl::Time planned) {
  std::vector<const Step*> applied;
  ASSIGN_OR_RETURN(const auto locked, storage::ChangeLog(connection).LockIfPresent(agent));
  if (!locked) return applied;
  memory::Reviser reviser(core, connection, *locked, run);
  for (const Step& step : steps) {
    ASSIGN_OR_RETURN(const std::vector<Memory> changed, Prepare(connection, agent, step));
    if (changed.empty()) continue;
    const Change& first = step.changes.front();
    if (step.kept_id != 0) RETURN_IF_ERROR(reviser.CopyDeclarations({.id = first.id}, step.kept_id));
    for (const Memory& memory : changed) RETURN_IF_ERROR(reviser.Rewrite(memory));
    RETURN_IF_ERROR(
        storage::MarkTable(connection, agent)
            .Put(storage::Mark::kConsolidated, MarkSubject(first.id, first.before.traits.tier), planned));
    applied.push_back(&step);
  }
  return applied;
}

}  // namespace

absl::StatusOr<Report> Consolidate(memory::Core& core, const memory::Call& call, const Request& request) {
  Report report;
  ASSIGN_OR_RETURN(const Plan plan, core.Read([&](Connection& snapshot) {
    return MakePlan(core, snapshot, request, report);
  }));
  if (request.dry_run || plan.steps.empty()) {
    for (const Step& step : plan.steps) AddToReport(step, report);
    return report;
  }

  ASSIGN_OR_RETURN(const int64_t run,
                   memory::BeginRun(core, call, request.unattended ? "idle consolidation" : "consolidation"));
  for (std::span<const Step> rest = plan.steps; !rest.empty();) {
    if (!request.keep_going())
      return absl::CancelledError(
          fmt::format("consolidation was interrupted; run {} holds what it did", run));
    const std::span<const Step> batch = rest.first(std::min(rest.size(), kStepsPerWrite));
    rest = rest.subspan(batch.size());
    ASSIGN_OR_RETURN(const std::vector<const Step*> applied, core.Write([&](Connection& connection) {
      return Apply(core, connection, request.agent, run, batch, plan.made);
    }));
    for (const Step* step : applied) AddToReport(*step, report);
    if (!applied.empty()) report.run = run;
  }
  return report;
}

}  // namespace remora::consolidation
