#include "cli/capture/exclusions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "cli/transcripts/paths.h"
#include "client/project.h"
#include "common/os/file.h"
#include "common/os/text_file.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

bool MatchesOrHolds(const std::string& pattern, std::string_view name, char separator = '/') {
  return !name.empty() && (MatchesGlob(pattern, name) || MatchesGlob(pattern + separator + '*', name));
}

}  // namespace

Exclusions::Exclusions(const Settings& settings) {
  const std::vector<std::string> items = absl::StrSplit(settings.capture_exclude, ',');
  for (const std::string& item : items) {
    std::string pattern = ExpandHome(std::string(utf8::Trim(item)), CurrentEnvironment());
    if (pattern.empty()) continue;
    while (pattern.ends_with('/')) pattern.pop_back();
    patterns_.push_back(pattern);
    if (!pattern.starts_with('/')) {
      // Ids that come from a remote are in lower case, and the user may have pasted the URL.
      patterns_.push_back(absl::AsciiStrToLower(pattern));
      if (std::string remote = NormaliseRemote(pattern); !remote.empty()) patterns_.push_back(remote);
      continue;
    }
    const fs::path real = RealPath(pattern);
    patterns_.push_back(real);
    // A repository's other worktrees go with it.
    if (const Project project = ProjectOf(real); project.root == real) patterns_.push_back(project.id);
    // So do those that have been deleted, for as long as git lists them.
    for (const fs::path& link : FindPaths(real / ".git/worktrees", "*/gitdir")) {
      const fs::path marker = utf8::Trim(ReadTextFile(link).value_or(""));
      if (marker.filename() == ".git")
        patterns_.push_back(RealPath(link.parent_path() / marker).parent_path());
    }
  }
}

bool Exclusions::Covers(std::string_view project, const fs::path& folder) const {
  if (patterns_.empty()) return false;
  const fs::path real = folder.is_absolute() ? RealPath(folder) : folder;
  return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
    return MatchesOrHolds(pattern, project) || MatchesOrHolds(pattern, folder.native()) ||
           MatchesOrHolds(pattern, real.native());
  });
}

bool Exclusions::CoversSlug(std::string_view slug) const {
  return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
    return MatchesOrHolds(Slug(pattern, "*"), Slug(slug), '-');
  });
}

}  // namespace remora::cli::capture
