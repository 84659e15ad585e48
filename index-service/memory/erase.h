#pragma once

#include "index-service/storage/change_log.h"

namespace remora::memory {

// Deletes a record with everything derived from it or declared about it, and queues the scrub of its text.
absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now);

}  // namespace remora::memory
