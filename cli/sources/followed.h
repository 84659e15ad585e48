// The repositories and Markdown files that the user has named, in a small file each under <home>/followed/.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "common/settings/settings.h"

namespace remora::cli::sources {

struct Followed {
  std::filesystem::path root;  // Of a worktree, or the folder of files that are in none.
  std::string project;
  std::string origin;  // As the service knows it.
  bool whole = false;
  std::set<std::string> files;  // That were named one by one, from the root.
  std::string branch;           // That was checked out when it was last named.
  std::string named_at;
  // What the service has been told.
  std::string digest;
  std::string head;

  std::filesystem::path entry;  // Empty until it has been saved.

  friend bool operator==(const Followed&, const Followed&) = default;
};

// Those of this store and agent.
std::vector<Followed> ListFollowed(const Settings& settings, const std::string& agent);

// One that follows nothing any more is removed.
absl::Status SaveFollowed(const Settings& settings, const std::string& agent, const Followed& followed);

}  // namespace remora::cli::sources
