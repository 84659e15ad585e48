// Which project a folder belongs to. It reads git's files and starts no process, because hooks ask on every
// prompt. docs/projects.md has the rules.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/settings/settings.h"

namespace remora {

struct Project {
  // The normalised remote, such as "github.com/shop/api"; else the real path of the repository, or of the
  // folder if it is in none. Never empty, which would mean global.
  std::string id;
  std::filesystem::path root;  // Of the worktree that holds the folder.
  std::string former_id;       // If `id` is a remote: what it was before the repository had one.

  // `file` as memories name it: from the root of the project's worktree that holds it, if any does. A
  // relative one is taken to be in `folder`.
  std::string Relative(const std::filesystem::path& file, const std::filesystem::path& folder) const;
};

// A folder that no longer exists belongs to the repository above it, if there is one.
Project ProjectOf(const std::filesystem::path& folder);

// The same, unless the setting PROJECT names one.
Project ProjectOf(const std::filesystem::path& folder, const Settings& settings);

// The folder that the setting WORKSPACE names; empty if it names none.
std::filesystem::path NamedWorkspace(const Settings& settings);

// Of the setting WORKSPACE, else of the current folder.
Project WorkingProject(const Settings& settings);

// Without scheme, credentials, port and ".git", and in lower case. Empty for a remote on the local disk.
std::string NormaliseRemote(std::string_view remote);

}  // namespace remora
