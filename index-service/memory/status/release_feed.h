#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>
#include <vector>

namespace remora::memory {

// What a release feed says: {"version": "1.2.3", "notes": "...", "yanked": ["1.2.1"]}.
struct LatestRelease {
  std::string version;
  std::string notes;
  std::vector<std::string> yanked;
};

// Asks the feed, and sends nothing about this store or its user.
absl::StatusOr<LatestRelease> FetchLatestRelease(const std::string& url, absl::Duration timeout);

}  // namespace remora::memory
