// The single steps of deleting. What a user asks to erase goes through an Erasure, which takes them.
#pragma once

#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::memory {

// Deletes a record with its vectors, earlier texts and declarations, and queues the scrub of its text. For a
// user's request, use an Erasure, which also updates the records that refer to it.
absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now);

// Like EraseRecord, but queues no scrub, and keeps the earlier texts and undo steps. For a Reviser.
absl::Status RemoveRecord(storage::Connection& connection, const storage::LockedAgent& agent,
                          RecordRef record);

// Once an agent's records and profiles are gone: deletes all else that is kept about it.
absl::Status EraseAgent(storage::Connection& connection, const storage::LockedAgent& agent);

// Deletes all of an agent's records and profiles too, and says how many there were.
struct Wiped {
  int64_t memories = 0;
  int64_t episodes = 0;
  int64_t profiles = 0;
};
absl::StatusOr<Wiped> WipeAgent(storage::Connection& connection, const storage::LockedAgent& agent);

}  // namespace remora::memory
