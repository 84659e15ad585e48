#include "index-service/memory/changes/wrong_clock.h"

#include "index-service/memory/changes/edits.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/tombstone_table.h"

namespace remora::memory {
namespace {

// Clocks differ by this much without being wrong.
constexpr absl::Duration kTolerance = absl::Minutes(5);
// When a misdated erasure really happened is not known. A conversation that is going on must not count as
// older.
constexpr absl::Duration kErasedAtLeastAgo = absl::Hours(1);

// The memories of `agent` that need mending, as they should be.
absl::StatusOr<std::vector<storage::Memory>> Mended(storage::Connection& connection, const std::string& agent,
                                                    absl::Time now) {
  ASSIGN_OR_RETURN(std::vector<storage::Memory> ended,
                   storage::EndedMemories(connection, agent, now + kTolerance, INT64_MAX));
  std::vector<storage::Memory> mended;
  for (storage::Memory& memory : ended) {
    Validity& validity = memory.traits.validity;
    const Validity before = validity;
    if (validity.retired > now + kTolerance)
      validity.retired = WasRetiredAsExpired(validity) ? std::nullopt : std::optional(now);
    ASSIGN_OR_RETURN(const auto successor, storage::MemoryTable(connection).Find(agent, validity.successor));
    // A successor with a start of its own was meant to wait.
    if (validity.superseded > now + kTolerance && !(successor && successor->traits.validity.from > now))
      validity.superseded = now;
    if (validity != before) mended.push_back(std::move(memory));
  }
  return mended;
}

}  // namespace

absl::Status MendFutureStamps(Core& core) {
  const absl::Time now = core.now();
  std::vector<std::string> agents;
  bool has_future_erasure = false;
  RETURN_IF_ERROR(core.Read([&](storage::Connection& snapshot) -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<std::string> all, storage::ChangeLog(snapshot).Agents());
    for (const std::string& agent : all) {
      ASSIGN_OR_RETURN(const std::vector<storage::Memory> mended, Mended(snapshot, agent, now));
      if (!mended.empty()) agents.push_back(agent);
    }
    ASSIGN_OR_RETURN(has_future_erasure, storage::TombstoneTable::AnyAfter(snapshot, now + kTolerance));
    return absl::OkStatus();
  }));
  if (agents.empty() && !has_future_erasure) return absl::OkStatus();
  return core.Write([&](storage::Connection& connection) -> absl::Status {
    for (const std::string& agent : agents) {
      ASSIGN_OR_RETURN(const storage::LockedAgent locked, storage::ChangeLog(connection).Lock(agent));
      ASSIGN_OR_RETURN(const std::vector<storage::Memory> mended, Mended(connection, agent, now));
      for (const storage::Memory& memory : mended)
        RETURN_IF_ERROR(storage::MemoryTable(connection).Replace(locked, memory));
    }
    return storage::TombstoneTable::Backdate(connection, now + kTolerance, now - kErasedAtLeastAgo);
  });
}

}  // namespace remora::memory
