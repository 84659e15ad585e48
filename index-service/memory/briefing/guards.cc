#include "index-service/memory/briefing/guards.h"

#include "index-service/memory/changes/undo.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"

namespace remora::briefing {
namespace {

GuardedMemory WithTriggers(storage::Memory memory) {
  triggers::Triggers found = triggers::FindTriggers(memory.content, memory.traits.files);
  return {std::move(memory), std::move(found)};
}

absl::StatusOr<storage::Memory> WithGuardChange(const memory::Core& core, const memory::Call& call,
                                                const storage::Memory& before, const GuardChange& change) {
  ASSIGN_OR_RETURN(storage::Memory after, memory::Edited(core, call, before, change.edits));
  Traits& traits = after.traits;
  traits.guard = change.guard;
  if (!change.guard) return after;
  const std::string ref = before.ref().ToString();
  if (traits.tier == Tier::kTurn)
    return FailedPrecondition("{} is a captured turn; store the rule as a memory, and guard that", ref);
  if (traits.validity.At(core.now()) != Currency::kCurrent || traits.validity.superseded || traits.resolved)
    return FailedPrecondition("{} does not hold now, or has a successor, so it cannot be a guard", ref);
  const triggers::Triggers named = triggers::FindTriggers(after.content, traits.files);
  if (named.empty()) {
    return FailedPrecondition(
        "{} names no command or file, so nothing would make the editor ask; put the command in backticks, or "
        "name a file with `remora edit {} --file PATH`",
        ref, before.id);
  }
  if (traits.tier == Tier::kCandidate) {
    memory::Promote(after);
    traits.confirmed = core.now();
  }
  // Only `files` follow renames.
  if (traits.files.empty() && !before.traits.guard && !after.project.empty()) traits.files = named.files;
  if (traits.kind != "warning") traits.kind = "rule";
  return after;
}

// A lock still keeps its text.
absl::Status PrepareGuardEdit(storage::Connection& connection, const storage::LockedAgent& agent,
                              storage::Memory before, const storage::Memory& after) {
  before.traits.guard = false;
  return memory::PrepareEdit(connection, agent, before, after);
}

}  // namespace

absl::StatusOr<GuardChanged> SetGuard(memory::Core& core, const memory::Call& call,
                                      const GuardChange& change) {
  RETURN_IF_ERROR(memory::RequireAgent(change.agent));
  const memory::Target target{change.agent, change.id};
  ASSIGN_OR_RETURN(const auto present, core.Read([&](storage::Connection& snapshot) {
    return memory::FindOwned<storage::Memory>(snapshot, target);
  }));
  ASSIGN_OR_RETURN(storage::Memory draft, WithGuardChange(core, call, present, change));
  if (change.dry_run) return GuardChanged{WithTriggers(std::move(draft))};
  ASSIGN_OR_RETURN(
      const int64_t run,
      core.WriteOnce(call, [&](storage::Connection& connection) -> absl::StatusOr<int64_t> {
        ASSIGN_OR_RETURN(const auto found, memory::LockOwned<storage::Memory>(connection, target));
        const storage::Memory& before = found.second;
        ASSIGN_OR_RETURN(draft, WithGuardChange(core, call, before, change));
        if (draft.content == before.content && draft.traits == before.traits) return 0;
        if (change.edits != memory::Edits())
          RETURN_IF_ERROR(PrepareGuardEdit(connection, found.first, before, draft));
        ASSIGN_OR_RETURN(const int64_t added, storage::UndoTable(connection).AddRun("guard", core.now()));
        RETURN_IF_ERROR(memory::Reviser(core, connection, found.first, added).Rewrite(draft));
        return added;
      }));
  return GuardChanged{WithTriggers(std::move(draft)), run};
}

absl::StatusOr<std::vector<GuardedMemory>> ListGuards(memory::Core& core, TriggerIndex& index,
                                                      const std::string& agent,
                                                      const std::optional<std::string>& project) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  std::vector<GuardedMemory> guards;
  const auto gather = [&](storage::Connection& snapshot,
                          const TriggerIndex::Entries& entries) -> absl::Status {
    for (const auto& [id, entry] : entries) {
      if (!entry.is_guard || (project && !entry.project.empty() && entry.project != *project)) continue;
      ASSIGN_OR_RETURN(auto memory, memory::FindOwned<storage::Memory>(snapshot, {agent, id}));
      if (memory.traits.validity.At(core.now()) == Currency::kCurrent)
        guards.push_back({std::move(memory), entry.triggers});
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(index.Read(core, agent, gather));
  return guards;
}

}  // namespace remora::briefing
