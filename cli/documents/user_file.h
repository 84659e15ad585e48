// Reading and replacing files that belong to the user, and that another program may be writing.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace remora::cli::setup {

namespace fs = std::filesystem;

// A file's bytes, or nullopt if there is no such file.
using Contents = std::optional<std::string>;

bool Exists(const fs::path& path);

// With links resolved, even one whose target does not exist yet.
fs::path FinalTarget(const fs::path& path);

// `folder` and its parents, as far as they do not exist.
std::vector<fs::path> MissingFolders(fs::path folder);

absl::StatusOr<Contents> ReadContents(const fs::path& path);

// Writes or removes the file behind any links, which keeps its mode. A new one is private, unless it is a
// `program`. Aborted: the file no longer holds `before`, and nothing was changed.
absl::Status ReplaceContents(const fs::path& path, const Contents& before, const Contents& after,
                             bool program);

// A lock that an editor takes around each read and rewrite of `file`: the folder FILE.lock. With an empty
// `file` it does nothing.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& file);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  fs::path held_;
};

}  // namespace remora::cli::setup
