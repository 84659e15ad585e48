// What a batch changes of the turns that are stored already.
#pragma once

#include <span>

#include "index-service/memory/capture/arrival.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::capture {

// Erases for good the turns that the user has undone, and those that were erased under their former keys.
absl::Status Retract(memory::Core& core, storage::Connection& connection, const storage::LockedAgent& agent,
                     const Batch& batch);

// Removes the exchanges that the editor no longer has, if the batch says which it has. They can come back.
// Returns how many turns went.
absl::StatusOr<int64_t> KeepOnlyStanding(memory::Core& core, storage::Connection& connection,
                                         const storage::LockedAgent& agent, const Batch& batch);

// A turn that is read again may prove to hold an editor's wrapper, or not to be the user's. It then loses
// that text, and the candidates that came from it. No turn gains anything.
absl::Status CorrectKnownTurns(memory::Core& core, storage::Connection& connection,
                               const storage::LockedAgent& agent, std::span<const Arrival> arrivals);

}  // namespace remora::capture
