// Reads git's configuration as bytes, without running git.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora {

struct GitSetting {
  std::string section;  // In lower case, as is `key`.
  std::string subsection;
  std::string key;
  std::string value;
};

// In the order of the text. A line that git would refuse is passed over.
std::vector<GitSetting> ParseGitConfig(std::string_view text);

// The settings of `file`, and of the files that it includes for the repository at `git_folder`.
std::vector<GitSetting> ReadGitConfig(const std::filesystem::path& file,
                                      const std::filesystem::path& git_folder);

// Nullopt unless it is a regular file that can be read.
std::optional<std::string> ReadBytes(const std::filesystem::path& file);

}  // namespace remora
