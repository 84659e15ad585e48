// The names that a repository's remotes give it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace remora {

struct RemoteNames {
  // Of "origin", else of the first remote by name, after git's and ssh's aliases. Empty if there is none, or
  // if it is on the local disk.
  std::string id;
  std::vector<std::string> spellings;  // Of the same remote, with fewer of the rules applied.
  // Of other remotes with the same repository name, such as a fork's upstream. One with another name may be
  // a template.
  std::vector<std::string> namesakes;
  std::vector<std::string> others;  // Of those others.
  std::string local_origin;         // The URL, if it is on the local disk.

  friend bool operator==(const RemoteNames&, const RemoteNames&) = default;
};

RemoteNames ReadRemoteNames(const std::filesystem::path& git_folder);

// Without scheme, credentials, port and ".git", and in lower case. Empty for a remote on the local disk.
std::string NormaliseRemote(std::string_view remote);

// "api", of "github.com/shop/api".
std::string_view RepositoryName(std::string_view id);

// An id is UTF-8 and of bounded length, whatever the name is.
std::string AsProjectId(std::string_view name);

// Unless it is empty, or there already.
void AddName(std::vector<std::string>& names, const std::string& name);

}  // namespace remora
