#pragma once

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

}  // namespace remora::memory
