#pragma once

#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {

// A record named by its id. An empty agent skips the test of ownership.
struct Target {
  std::string agent;
  int64_t id = 0;
};

// NotFound: there is no such record, or it is another agent's; the two look alike.
template <typename Kind>
absl::StatusOr<Kind> FindOwned(storage::Connection& connection, const Target& target) {
  ASSIGN_OR_RETURN(std::optional<Kind> record, storage::RecordTable<Kind>(connection).Find(target.id));
  if (record && (target.agent.empty() || record->agent == target.agent)) return *std::move(record);
  return NotFound("there is no {}{}", RecordRef{Kind::kKind, target.id}.ToString(),
                  target.agent.empty() ? "" : " of this agent");
}

// FailedPrecondition if it is locked.
inline absl::Status RequireUnlocked(const storage::Memory& memory) {
  return memory.locked ? FailedPrecondition("{} is locked; call unlock_memory first", memory.ref().ToString())
                       : absl::OkStatus();
}

// Runs `change` on the target, under its owner's lock, once per request.
template <typename Kind>
absl::Status ChangeOwned(
    Core& core, const Call& call, const Target& target,
    absl::FunctionRef<absl::Status(storage::Connection&, const storage::LockedAgent&, Kind&)> change) {
  return core.WriteOnce(call, [&](storage::Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(Kind record, FindOwned<Kind>(connection, target));
    ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock(record.agent));
    // Read it again: it may have changed before the lock was taken.
    ASSIGN_OR_RETURN(record, FindOwned<Kind>(connection, target));
    return change(connection, agent, record);
  });
}

}  // namespace remora::memory
