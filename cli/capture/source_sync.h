#pragma once

#include <absl/status/status.h>

#include "cli/capture/followed.h"
#include "client/project/git.h"

namespace remora::cli::capture {

// Sends what `followed` says, unless its digest and head show that the service has it, and brings those up to
// date. `git` may be null. If the user did not ask for this, and the project has been erased since they did,
// `followed` is left following nothing. Cancelled: saving is paused.
absl::Status SyncSource(Session& session, const Git* git, Followed& followed);

}  // namespace remora::cli::capture
