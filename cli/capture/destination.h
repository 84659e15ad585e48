// Under which name, and in which project, a conversation is stored.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <string>

#include "cli/capture/session.h"
#include "cli/editors/editor.h"
#include "cli/spool/spool.h"
#include "client/project/project.h"

namespace remora::cli::capture {

struct Destination {
  std::string editor;
  std::string conversation;
  Project project;
  std::filesystem::path folder;  // Empty, unless it is a path of this machine.
  // It began in a folder that is in no repository, so what it says inside one belongs to that one.
  bool follows_repositories = false;
  std::map<std::string, std::string> repositories;  // The answers of ProjectIn.
  std::map<absl::Time, absl::Time> pauses;          // From and until, as far as the service has told.

  // The project of the repository that it has followed into `place`; otherwise empty.
  const std::string& ProjectIn(Session& session, const std::string& place);
};

// `entry` names the file, and has what a hook knew. `stored_as` is the conversation's name, if it has one
// already, and `as_of` when it was last active. PermissionDenied: it is excluded.
absl::StatusOr<Destination> FindDestination(Session& session, const Editor& editor, const SpoolEntry& entry,
                                            Conversation& conversation, const std::string& stored_as,
                                            absl::Time as_of);

}  // namespace remora::cli::capture
