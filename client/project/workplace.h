// Where in its repository a conversation works. These only read git's files, so a hook may ask.
// repository.cc defines them.
#pragma once

#include <filesystem>
#include <string>

namespace remora {

// Of the worktree that holds `folder`. Empty outside a repository, and on a detached HEAD.
std::string CurrentBranch(const std::filesystem::path& folder);

// `folder` from the root of its worktree, such as "apps/web". Empty at the root, and outside a repository.
std::string FolderInRepository(const std::filesystem::path& folder);

}  // namespace remora
