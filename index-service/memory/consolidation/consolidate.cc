#include "index-service/memory/consolidation/consolidate.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <algorithm>

#include "index-service/memory/changes/undo.h"
#include "index-service/memory/consolidation/stages.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/storage/tables/agent_settings.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::consolidation {
namespace {

using storage::Connection;
using storage::Memory;

// Bounds how long other writers wait.
constexpr size_t kStepsPerWrite = 32;

// Holds the time when work is next due, and the fingerprint of the last survey that led to no step.
constexpr std::string_view kSettledSurvey = "settled_survey";

struct Plan {
  std::vector<Step> steps;
  absl::Time made;
  std::string settled;  // Unless empty, the new value of kSettledSurvey.
};

absl::StatusOr<Plan> MakePlan(memory::Core& core, Connection& snapshot, const Request& request, bool reviews,
                              Report& report) {
  Draft draft(core, snapshot, request);
  if (!request.fresh.empty()) {
    ASSIGN_OR_RETURN(const Survey around, SurveyAround(draft, request.fresh));
    RETURN_IF_ERROR(SettleCandidates(draft, around));
    return Plan{.steps = std::move(draft.steps()), .made = draft.now()};
  }
  ASSIGN_OR_RETURN(const Survey survey, TakeSurvey(draft));
  const std::string state = fmt::format("{} {}", survey.fingerprint, core.settings().candidate_days);
  ASSIGN_OR_RETURN(const auto stored, storage::AgentSettings(snapshot).Find(request.agent, kSettledSurvey));
  const std::pair<std::string, std::string> settled =
      absl::StrSplit(stored.value_or(""), absl::MaxSplits(' ', 1));
  Plan plan{.made = draft.now()};
  if (int64_t due = 0; settled.second == state && absl::SimpleAtoi(settled.first, &due) &&
                       absl::FromUnixMicros(due) > draft.now()) {
    draft.NoteDue(absl::FromUnixMicros(due));
  } else {
    RETURN_IF_ERROR(RetireDuplicates(draft, survey));
    RETURN_IF_ERROR(SettleCandidates(draft, survey));
    // Without candidates, planning costs no more than the survey.
    if (draft.steps().empty() && !draft.has_held_back() && !survey.candidates.empty())
      plan.settled = fmt::format("{} {}", absl::ToUnixMicros(draft.next_due()), state);
  }
  if (reviews) {
    ASSIGN_OR_RETURN(report.review, FindPairs(draft, survey));
    ASSIGN_OR_RETURN(report.doubtful, FindDoubts(draft, survey));
  }
  report.next_due = draft.next_due();
  plan.steps = std::move(draft.steps());
  return plan;
}

// It only saves work, so a failure changes nothing.
void NoteSettled(memory::Core& core, const Request& request, const Plan& plan) {
  if (plan.settled.empty() || request.dry_run) return;
  core.Write([&](Connection& connection) {
        return storage::AgentSettings(connection).Put(request.agent, kSettledSurvey, plan.settled);
      })
      .IgnoreError();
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
    if (memory::IsLocked(*memory)) return std::vector<Memory>();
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
    for (const Outcome& outcome : step.retired) {
      if (outcome.reason == "superseded")
        RETURN_IF_ERROR(
            storage::MarkTable(connection, agent)
                .Put(storage::Mark::kReversed, RecordRef{.id = outcome.item.id}.ToString(), planned));
    }
    applied.push_back(&step);
  }
  return applied;
}

}  // namespace

absl::StatusOr<Report> Consolidate(memory::Core& core, const memory::Call& call, const Request& request) {
  Report report;
  ASSIGN_OR_RETURN(const Plan plan, core.Read([&](Connection& snapshot) {
    return MakePlan(core, snapshot, request, !request.unattended, report);
  }));
  NoteSettled(core, request, plan);
  if (request.dry_run || plan.steps.empty()) {
    for (const Step& step : plan.steps) AddToReport(step, report);
    return report;
  }

  const char* const reason = request.unattended ? "idle consolidation" : "consolidation";
  ASSIGN_OR_RETURN(const int64_t run,
                   memory::BeginRun(core, call, request.fresh.empty() ? reason : "learning"));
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
  if (request.unattended) return report;
  // A second look, so that the next run can tell that it has nothing to do.
  Report unused;
  const absl::StatusOr<Plan> next =
      core.Read([&](Connection& snapshot) { return MakePlan(core, snapshot, request, false, unused); });
  if (next.ok()) NoteSettled(core, request, *next);
  return report;
}

}  // namespace remora::consolidation
