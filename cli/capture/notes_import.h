#pragma once

#include "cli/capture/notes.h"
#include "cli/capture/session.h"

namespace remora::cli::capture {

// Stores each note that is new, declares the relations, and copies the personas that we do not have.
// PermissionDenied, unless the service failed: their folder is excluded.
absl::Status ImportNotes(Session& session, const Notes& notes);

}  // namespace remora::cli::capture
