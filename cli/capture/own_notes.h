// Follows the folders in which an editor keeps notes of its own, so that those reach the other editors. A
// folder's bookmark has each file's stamp, so only what has changed is read.
#pragma once

#include <filesystem>

#include "cli/capture/session.h"

namespace remora::cli::capture {

// New and changed notes become memories of the folder's project, and a deleted one's are retired. Does
// nothing for a folder that is missing or excluded.
absl::Status FollowNotes(Session& session, const std::filesystem::path& folder);

// The note in `file` was written off the record, so FollowNotes passes it over for as long as it exists.
absl::Status WithholdNote(Session& session, const std::filesystem::path& file);

}  // namespace remora::cli::capture
