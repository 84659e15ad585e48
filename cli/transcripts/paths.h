// Finding the files of other programs.
#pragma once

#include <absl/time/time.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "client/project/path_patterns.h"

namespace remora::cli::capture {

// What `pattern`, such as "*/chats/*.jsonl", matches under `root`, by name. "**" is any number of folders.
std::vector<std::filesystem::path> FindPaths(const std::filesystem::path& root, std::string_view pattern);

// The folder that an editor has named `slug`; empty unless there is exactly one.
std::filesystem::path FolderOfSlug(std::string_view slug);

// A file's name without ".jsonl" or ".jsonl.zst".
std::string BareName(const std::filesystem::path& transcript);

// Changes whenever a file does.
struct FileStamp {
  uint64_t size = 0;
  absl::Time modified;

  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

// All zero for a missing file.
FileStamp StampOf(const std::filesystem::path& path);

}  // namespace remora::cli::capture
