// A repository's tracked files, and the renames and deletions that led to them.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <span>
#include <string>
#include <vector>

#include "client/project/git.h"
#include "common/paths/file_pattern.h"

namespace remora::cli::code {

struct Move {
  std::string from;
  std::string to;      // Empty for a deletion.
  std::string commit;  // Empty if it is only staged.
  absl::Time time;     // The author's, which a rebase keeps.
};

// Those of the commits that `tip` has and `base` lacks, oldest first, as far as the latest 10,000 commits.
// `base` may be empty, or a commit that no longer exists.
absl::StatusOr<std::vector<Move>> MovesBetween(const Git& git, const std::string& base,
                                               const std::string& tip);

absl::StatusOr<std::vector<Move>> StagedMoves(const Git& git);

// The files in git's index.
class TrackedFiles {
 public:
  static absl::StatusOr<TrackedFiles> Read(const Git& git);

  struct Named {
    size_t count = 0;
    std::string file;  // If the pattern spells out one file.
  };
  // If the pattern's path exists from the root, files that only end alike do not count.
  Named NamedBy(const FilePattern& pattern) const;

  std::span<const std::string> all() const { return files_; }

 private:
  std::vector<std::string> files_;  // Sorted.
};

}  // namespace remora::cli::code
