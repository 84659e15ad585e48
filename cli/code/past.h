// What a worktree held at an earlier time, as far as git can tell.
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>
#include <vector>

#include "client/project/git.h"

namespace remora::cli::code {

// What git cannot tell, as in a shallow clone, is no error.
class Past {
 public:
  explicit Past(const Git& git) : git_(git) {}

  // Whether the file, or the lack of it, is as it was at `time`, by the times on disk.
  bool IsUntouchedSince(const std::string& file, absl::Time time) const;

  // In the commit that was checked out before the second of `time`. Nullopt if that lacks it.
  std::optional<std::string> TextAt(const std::string& file, absl::Time time);

  // In the commit that last added it.
  std::optional<std::string> FirstText(const std::string& file) const;

 private:
  struct Head {
    absl::Time since;
    std::string commit;
  };

  std::vector<Head> ReadHeads(const std::vector<std::string>& options) const;
  std::optional<std::string> TextIn(const std::string& commit, const std::string& file) const;

  const Git& git_;
  // Newest first, and read on first use. The reflog knows when a commit came here, but not for long.
  std::optional<std::vector<Head>> reflog_;
  std::optional<std::vector<Head>> line_;
};

}  // namespace remora::cli::code
