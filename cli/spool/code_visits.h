// The repositories that the spool's worker is to look at, once it has captured what waits. No hook waits for
// that, so they are no part of the spool.
#pragma once

#include <absl/status/status.h>

#include <vector>

#include "cli/code/follow.h"

namespace remora::cli::capture {

// Writes one small file, unless the folder is in no repository or is excluded. Returns whether it did.
absl::StatusOr<bool> NoteVisit(const Settings& settings, const code::Visit& visit);

// Those for the store of `settings`. Each goes to one caller, and is not tried again: the next turn notes it
// anew.
std::vector<code::Visit> TakeVisits(const Settings& settings);

// Notes the visit, and starts a worker, detached. Returns at once. spool.cc defines it.
absl::Status FollowCodeInBackground(const Settings& settings, const code::Visit& visit);

}  // namespace remora::cli::capture
