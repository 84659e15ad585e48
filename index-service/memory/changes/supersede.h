// Superseding one memory with another. The old one is kept, and is valid until the new one starts.
#pragma once

#include <absl/status/status.h>

#include "index-service/storage/tables/record_table.h"

namespace remora::memory {

// When a memory that is stored at `now` starts to hold.
absl::Time StartOf(const storage::Memory& memory, absl::Time now);

// FailedPrecondition, saying why, unless `old` is curated, unlocked and not superseded yet.
absl::Status CheckSupersedable(const storage::Memory& old);

// Whether `wide` holds in every project and channel that `narrow` does.
bool Covers(const storage::Record& wide, const storage::Record& narrow);

// FailedPrecondition unless `successor` holds wherever `old` does, which would otherwise just vanish there.
absl::Status CheckCovers(const storage::Memory& successor, const storage::Memory& old);

// Gives `successor` the kind, tags and files that it lacks, and the pin, so that a rule which is replaced
// stays in the briefing.
void Inherit(const Traits& old, Traits& successor);

// Adds the tags and files of `repeat` that `keeper` lacks. It may then have more than can be stored.
void AddTagsAndFiles(const Traits& repeat, Traits& keeper);

using Rewrite = absl::FunctionRef<absl::Status(const storage::Memory&)>;

// Ends `old` at `from`, and with it whatever it superseded that would have held any longer.
absl::Status Supersede(storage::Connection& connection, storage::Memory old, int64_t successor,
                       absl::Time from, Rewrite rewrite);

// After the start of `memory` has changed: what it superseded ends there.
absl::Status MoveHandover(storage::Connection& connection, const storage::Memory& memory, absl::Time now,
                          Rewrite rewrite);

// Before `memory` is erased or retired: if it has not started, what it was to supersede goes on holding.
absl::Status CancelHandover(storage::Connection& connection, const storage::Memory& memory, absl::Time now,
                            Rewrite rewrite);

}  // namespace remora::memory
