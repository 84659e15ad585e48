// `remora import --repo` and `remora import FILE.md`, and following what they named. See docs/repository.md.
#pragma once

#include <absl/status/status.h>

#include <filesystem>

#include "cli/capture/session.h"

namespace remora::cli::capture {

// What the user names: the repository around a folder, or one Markdown file.
struct NamedSource {
  std::filesystem::path path;
  bool is_repository = false;
};

// Imports it, and follows it from now on. PermissionDenied, unless the service failed: it is excluded.
absl::Status ImportSource(Session& session, const NamedSource& source);

// Follows it no further. With `undo`, removes its memories too.
absl::Status StopFollowing(Session& session, const NamedSource& source, bool undo);

// For the background worker, after a conversation in `folder`: takes in the changes of that repository, if it
// is followed, and of the followed files that are in none. Fails only if the service does; any other trouble
// is a problem in the report.
absl::Status FollowSources(Session& session, const std::filesystem::path& folder);

}  // namespace remora::cli::capture
