// One memory taking another's place. The old one is kept, and holds until the new one starts to.
#pragma once

#include <absl/status/status.h>

#include "index-service/storage/records.h"

namespace remora::memory {

// When a memory that is stored at `now` starts to hold.
absl::Time StartOf(const storage::Memory& memory, absl::Time now);

// FailedPrecondition, saying why, unless `old` is live and unlocked.
absl::Status CheckSupersedable(const storage::Memory& old);

// Gives `successor` the kind, tags and files that it lacks, and the pin, so that a rule which is replaced
// stays in the briefing.
void Inherit(const Traits& old, Traits& successor);

// Changes `old` alone, and writes nothing.
void MarkSuperseded(storage::Memory& old, int64_t successor, absl::Time from);

}  // namespace remora::memory
