// Deleting records: Eraser for what a user asks for, and the single steps that it and other use cases take.
#pragma once

#include <set>
#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::memory {

// Deletes a record with its vectors, earlier texts and declarations, and queues the scrub of its text. For a
// user's request, use an Eraser, which also updates the records that refer to it.
absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now);

// Like EraseRecord, but queues no scrub, and keeps the earlier texts and undo steps. For a Reviser.
absl::Status RemoveRecord(storage::Connection& connection, const storage::LockedAgent& agent,
                          RecordRef record);

// Once an agent's records and profiles are gone: deletes all else that is kept about it.
absl::Status EraseAgent(storage::Connection& connection, const storage::LockedAgent& agent);

// Permanently erases one agent's records, inside a transaction, and updates what referred to them. Erasing a
// turn also erases its candidates, removes it from the digest, and keeps it from being captured again. What
// an erased memory had superseded stays superseded. The caller must check locks.
class Eraser {
 public:
  Eraser(Core& core, storage::Connection& connection, storage::LockedAgent agent)
      : core_(core), connection_(connection), agent_(std::move(agent)) {}

  // A record that is not there is fine.
  absl::Status Erase(RecordRef record);

  // Renews the digests. Call it last. A title may reveal erased text, so it is cleared too, unless the turns
  // were only retracted.
  enum class Titles : uint8_t { kErased, kKept };
  absl::Status Finish(Titles titles = Titles::kErased);

 private:
  absl::Status EraseMemory(const storage::Memory& memory);

  Core& core_;
  storage::Connection& connection_;
  const storage::LockedAgent agent_;
  std::set<std::string> conversations_;  // That have lost a turn.
};

}  // namespace remora::memory
