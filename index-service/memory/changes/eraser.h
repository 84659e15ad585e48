// Deleting records: Eraser for what a user asks for, and the single steps that it and other use cases take.
#pragma once

#include <set>
#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::memory {

// Deletes a record with its vectors, its earlier texts and what was declared about it, and queues the scrub
// of its text. To delete at a user's wish, use an Eraser, which also sees to the other records.
absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now);

// The same, but without the scrub, and what `remora undo` holds stays. For a Reviser.
absl::Status RemoveRecord(storage::Connection& connection, const storage::LockedAgent& agent,
                          RecordRef record);

// Once an agent's records and profiles are gone: deletes all else that is kept about it.
absl::Status EraseAgent(storage::Connection& connection, const storage::LockedAgent& agent);

// Erases one agent's records for good, inside a transaction, and mends what pointed at them: a turn takes its
// candidates and its words in the digest along, and is never captured again. What an erased memory had
// superseded does not come back to life. Locks are the caller's to respect.
class Eraser {
 public:
  Eraser(Core& core, storage::Connection& connection, storage::LockedAgent agent)
      : core_(core), connection_(connection), agent_(std::move(agent)) {}

  // A record that is not there is fine.
  absl::Status Erase(RecordRef record);

  // Renews the digests. Call it last. A title may tell of what was erased, so it goes too, unless the turns
  // were merely undone.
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
