#pragma once

#include "cli/capture/session.h"
#include "cli/spool/spool.h"

namespace remora::cli::capture {

// Captures what the transcript has gained since its bookmark, and moves that on. Only `entry.transcript` must
// be given: the editor is a guess for a file that does not show its own, and the rest wins over what the file
// says. PermissionDenied, unless the service failed: it is excluded.
absl::Status ImportTranscript(Session& session, const SpoolEntry& entry);

}  // namespace remora::cli::capture
