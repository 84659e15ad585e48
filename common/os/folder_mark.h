#pragma once

#include <absl/time/time.h>

#include <filesystem>
#include <string>

namespace remora {

// Tells a folder from another that later takes its path, and stays the same when it is renamed.
struct FolderMark {
  // Empty if there is no such folder, or if its file system keeps no birth times: an inode's number alone is
  // soon given out again, and on some changes with every mount.
  std::string text;
  absl::Time born;
};

// Defined in platform_linux.cc.
FolderMark MarkOfFolder(const std::filesystem::path& folder);

}  // namespace remora
