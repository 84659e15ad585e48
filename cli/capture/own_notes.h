// Follows the folders in which an editor keeps notes of its own, so that those reach the other editors. A
// folder's bookmark has each file's stamp, so only what has changed is read.
#pragma once

#include <filesystem>
#include <span>

#include "cli/capture/destination.h"

namespace remora::cli::capture {

// New and changed notes become memories of the folder's project, and a deleted one's are retired. A file
// whose memories were erased, retired or superseded here is followed no further. Does nothing for a folder
// that is missing or excluded.
absl::Status FollowNotes(Session& session, const std::filesystem::path& folder);

// Call after a part of `transcript` has been delivered, with its `writes`. A note that was written during one
// of its pauses, by whatever means, or from an excluded folder, is passed over for as long as its file
// exists.
absl::Status ScreenNotes(Session& session, const NoteFolders& folders,
                         const std::filesystem::path& transcript, const Destination& destination,
                         std::span<const NoteWrite> writes);

}  // namespace remora::cli::capture
