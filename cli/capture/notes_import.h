#pragma once

#include "cli/capture/notes.h"
#include "cli/capture/session.h"

namespace remora::cli::capture {

// Stands for a note's file in its memories, without giving its path away.
std::string FileMark(const std::filesystem::path& file);

// The marks of the files that have a current memory in `project`.
absl::StatusOr<std::set<std::string>> FilesWithMemories(Session& session, const std::string& project);

// Stores each note that is new, retires those of deleted files, declares the relations, and copies the
// personas that we do not have. PermissionDenied, unless the service failed: their folder is excluded.
absl::Status ImportNotes(Session& session, const Notes& notes);

}  // namespace remora::cli::capture
