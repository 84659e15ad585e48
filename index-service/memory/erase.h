#pragma once

#include "index-service/storage/change_log.h"

namespace remora::memory {

// Deletes a record with everything derived from it or declared about it, and queues the scrub of its text.
absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now);

// The same, but without the scrub, and what `remora undo` holds stays. For a Reviser.
absl::Status RemoveRecord(storage::Connection& connection, const storage::LockedAgent& agent,
                          RecordRef record);

}  // namespace remora::memory
