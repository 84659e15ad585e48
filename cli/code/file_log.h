// The commits of one file or folder.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>
#include <vector>

#include "client/project/git.h"

namespace remora::cli::code {

struct FileCommit {
  std::string hash;
  absl::Time time;
  // These are UTF-8.
  std::string author;
  std::string subject;
  std::string reason;        // The body, without the trailers.
  std::string renamed_from;  // If this commit gave the file its name.
};

// Newest first, and for a file under its earlier names too. `path` is from the root. `git` has a commit.
absl::StatusOr<std::vector<FileCommit>> ReadFileLog(const Git& git, const std::string& path);

}  // namespace remora::cli::code
