#pragma once

#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {

// A record named by its id. An empty agent skips the test of ownership.
struct Target {
  std::string agent;
  int64_t id = 0;
  std::optional<std::string> project;  // If given, the record must be in it, or be global.
};

// NotFound: there is no such record, or it is another agent's; the two look alike.
// FailedPrecondition: it is in another project.
template <typename Kind>
absl::StatusOr<Kind> FindOwned(storage::Connection& connection, const Target& target) {
  ASSIGN_OR_RETURN(std::optional<Kind> record, storage::RecordTable<Kind>(connection).Find(target.id));
  const std::string ref = RecordRef{Kind::kKind, target.id}.ToString();
  if (!record || (!target.agent.empty() && record->agent != target.agent))
    return NotFound("there is no {}{}", ref, target.agent.empty() ? "" : " of this agent");
  if (target.project && !record->project.empty() && record->project != target.project) {
    return FailedPrecondition(
        "{} belongs to another project, so nothing was changed. Check the ref, which is "
        "mem:N for a memory and ep:N for an episode; if it is right, give project_id \"*\"",
        ref);
  }
  return *std::move(record);
}

// A guard is locked too, to all but SetGuard.
inline bool IsLocked(const storage::Memory& memory) { return memory.locked || memory.traits.guard; }

inline absl::Status RequireNoGuard(const storage::Memory& memory) {
  if (!memory.traits.guard) return absl::OkStatus();
  return FailedPrecondition(
      "{} is a guard, which only the user can change: at a terminal, with `remora edit {}` or `remora "
      "unguard {}`",
      memory.ref().ToString(), memory.id, memory.id);
}

// Of the agent's guards, for what would take them all away.
inline absl::Status RequireNoGuards(storage::Connection& connection, std::string_view agent) {
  ASSIGN_OR_RETURN(const auto guard, storage::FirstGuard(connection, agent));
  return guard ? RequireNoGuard(*guard) : absl::OkStatus();
}

// FailedPrecondition if it is locked.
inline absl::Status RequireUnlocked(const storage::Memory& memory) {
  RETURN_IF_ERROR(RequireNoGuard(memory));
  return memory.locked ? FailedPrecondition("{} is locked; call unlock_memory first", memory.ref().ToString())
                       : absl::OkStatus();
}

// The target, under its owner's lock.
template <typename Kind>
absl::StatusOr<std::pair<storage::LockedAgent, Kind>> LockOwned(storage::Connection& connection,
                                                                const Target& target) {
  ASSIGN_OR_RETURN(Kind record, FindOwned<Kind>(connection, target));
  ASSIGN_OR_RETURN(storage::LockedAgent agent, storage::ChangeLog(connection).Lock(record.agent));
  // Read it again: it may have changed before the lock was taken.
  ASSIGN_OR_RETURN(record, FindOwned<Kind>(connection, target));
  return std::pair(std::move(agent), std::move(record));
}

// Runs `change` on the target, under its owner's lock, once per request.
template <typename Kind>
absl::Status ChangeOwned(
    Core& core, const Call& call, const Target& target,
    absl::FunctionRef<absl::Status(storage::Connection&, const storage::LockedAgent&, Kind&)> change) {
  return core.WriteOnce(call, [&](storage::Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(auto found, LockOwned<Kind>(connection, target));
    return change(connection, found.first, found.second);
  });
}

}  // namespace remora::memory
