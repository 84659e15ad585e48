#pragma once

#include "cli/capture/session.h"
#include "cli/editors/editor.h"
#include "cli/spool/spool.h"

namespace remora::cli::capture {

// The conversations in `editor`'s database that have changed; only the entry's, if it names one.
absl::Status ImportDatabase(Session& session, const Editor& editor, const SpoolEntry& entry);

}  // namespace remora::cli::capture
