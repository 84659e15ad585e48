// Where the git repository of a folder is, and what its files say about its past.
#pragma once

#include <absl/time/time.h>

#include <filesystem>
#include <string>
#include <vector>

namespace remora {

// All are real paths.
struct Site {
  std::filesystem::path root;  // Of the worktree; outside a repository, the folder itself.
  // The same for all worktrees: the main one, or `git_folder` for a bare repository or a submodule.
  std::filesystem::path place;
  std::filesystem::path git_folder;  // The one that worktrees share. Empty outside a repository.
};

// A folder that no longer exists belongs to the repository above it, if there is one.
Site SiteOf(const std::filesystem::path& folder);

// Those that git lists besides the main one, whether or not they still exist.
std::vector<std::filesystem::path> ListedWorktrees(const std::filesystem::path& git_folder);

// Whether `git clone` made it, as far as its log still tells.
bool WasCloned(const std::filesystem::path& git_folder);

// Differs between two repositories, even clones of one, but not after a move to another disk. May be empty.
std::string CreationStamp(const std::filesystem::path& git_folder);

// Asks git, which takes as long as the history is. Empty if there is no git, no commit or only a part of the
// history, or if `patience` runs out.
std::string RootCommit(const std::filesystem::path& git_folder, absl::Duration patience);

}  // namespace remora
