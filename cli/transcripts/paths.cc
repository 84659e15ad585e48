#include "cli/transcripts/paths.h"

#include <algorithm>
#include <set>

#include "common/os/file.h"
#include "common/os/process.h"

#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

std::vector<fs::directory_entry> EntriesOf(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(*entry);
  }
  return entries;
}

void Find(const fs::path& folder, std::string_view pattern, std::vector<fs::path>& found) {
  const std::string_view step = pattern.substr(0, pattern.find('/'));
  const std::string_view rest = pattern.substr(std::min(step.size() + 1, pattern.size()));
  if (step == "**") Find(folder, rest, found);
  std::error_code error;
  for (const fs::directory_entry& entry : EntriesOf(folder)) {
    if (step == "**") {
      if (!entry.is_symlink(error) && entry.is_directory(error)) Find(entry, pattern, found);
    } else if (MatchesGlob(step, entry.path().filename().native())) {
      rest.empty() ? found.push_back(entry) : Find(entry, rest, found);
    }
  }
}

// A dash in a slug may have been a slash or part of a name, so the disk has to decide.
void FollowSlug(const fs::path& folder, std::string_view slug, std::set<fs::path>& found) {
  const std::string own = Slug(folder.native());
  std::error_code error;
  if (!(own.empty() || slug == own || slug.starts_with(own + '-')) || !fs::is_directory(folder, error))
    return;
  if (slug == own) {
    found.insert(RealPath(folder));
    return;
  }
  for (const fs::directory_entry& entry : EntriesOf(folder)) {
    if (!Slug(entry.path().filename().native()).empty()) FollowSlug(entry, slug, found);
  }
}

}  // namespace

std::vector<fs::path> FindPaths(const fs::path& root, std::string_view pattern) {
  std::vector<fs::path> found;
  Find(root, pattern, found);
  std::ranges::sort(found);
  return found;
}

fs::path FolderOfSlug(std::string_view slug) {
  std::set<fs::path> found;
  FollowSlug("/", Slug(slug), found);
  // The folder that holds the homes cannot always be listed.
  FollowSlug(ExpandHome("~", CurrentEnvironment()), Slug(slug), found);
  return found.size() == 1 ? *found.begin() : fs::path();
}

std::string BareName(const fs::path& transcript) {
  return utf8::Repair((transcript.extension() == ".zst" ? transcript.stem() : transcript).stem().native());
}

FileStamp StampOf(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return {};
  const auto modified = std::chrono::file_clock::to_sys(fs::last_write_time(path, error));
  if (error) return {};
  return {.size = size, .modified = absl::UnixEpoch() + absl::FromChrono(modified.time_since_epoch())};
}

}  // namespace remora::cli::capture
