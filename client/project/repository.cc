#include "client/project/repository.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <optional>

#include "client/project/git.h"
#include "client/project/git_config.h"
#include "client/project/workplace.h"
#include "common/os/file.h"
#include "common/os/process.h"
#include "common/utf8.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

// The path that one of git's small files names after `prefix`.
std::optional<fs::path> FollowPointer(const fs::path& file, std::string_view prefix) {
  const std::string text = ReadBytes(file).value_or("");
  if (text.empty() || !text.starts_with(prefix)) return std::nullopt;
  return RealPath(file.parent_path() / utf8::Trim(std::string_view(text).substr(prefix.size())));
}

bool LooksLikeGitFolder(const fs::path& folder) {
  std::error_code error;
  return fs::exists(folder / "HEAD", error) && fs::is_directory(folder / "objects", error);
}

// If `root` is the top of a worktree.
std::optional<fs::path> SharedGitFolder(const fs::path& root) {
  std::error_code error;
  const fs::path marker = root / ".git";
  if (fs::is_directory(marker, error))
    return fs::exists(marker / "HEAD", error) ? std::optional(marker) : std::nullopt;
  std::optional<fs::path> own = FollowPointer(marker, "gitdir:");
  if (!own) return std::nullopt;
  if (std::optional<fs::path> shared = FollowPointer(*own / "commondir", "")) return shared;
  // A worktree that git has pruned still says where it belonged. A submodule may be called "worktrees/x" too.
  if (own->parent_path().filename() != "worktrees" || LooksLikeGitFolder(*own)) return own;
  return own->parent_path().parent_path();
}

Site SiteAt(const fs::path& root, const fs::path& git_folder) {
  return {root, git_folder.filename() == ".git" ? git_folder.parent_path() : git_folder, git_folder};
}

}  // namespace

Site SiteOf(const fs::path& folder) {
  const fs::path start = RealPath(folder);
  const fs::path home = RealPath(ExpandHome("~", CurrentEnvironment()));
  // A repository of dotfiles in the home does not make everything under it one project.
  const auto is_top = [&](const fs::path& path) { return path == home || path == path.parent_path(); };
  // Anyone can commit files that look like a bare repository, so one counts only outside every worktree.
  fs::path bare;
  for (fs::path root = start; !is_top(root); root = root.parent_path()) {
    if (const std::optional<fs::path> shared = SharedGitFolder(root)) return SiteAt(root, *shared);
    if (bare.empty() && LooksLikeGitFolder(root)) bare = root;
  }
  return bare.empty() ? Site{.root = start, .place = start} : SiteAt(bare, bare);
}

std::vector<fs::path> ListedWorktrees(const fs::path& git_folder) {
  std::vector<fs::path> roots;
  std::error_code error;
  for (fs::directory_iterator entry(git_folder / "worktrees", error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::optional<fs::path> marker = FollowPointer(entry->path() / "gitdir", "");
    if (marker && marker->filename() == ".git") roots.push_back(marker->parent_path());
  }
  return roots;
}

bool WasCloned(const fs::path& git_folder) {
  const absl::StatusOr<File> log = OpenRegularFile(git_folder / "logs/HEAD");
  std::array<char, 1024> start{};
  const size_t size = log.ok() ? log->Read(start.data(), start.size()).value_or(0) : 0;
  return std::string_view(start.data(), size).find("\tclone: ") != std::string_view::npos;
}

std::string CreationStamp(const fs::path& git_folder) {
  // git writes this file once.
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(git_folder / "description", error);
  return error ? "" : std::to_string(written.time_since_epoch().count());
}

std::string CurrentBranch(const fs::path& folder) {
  const Site site = SiteOf(folder);
  if (site.git_folder.empty()) return "";
  const fs::path own = FollowPointer(site.root / ".git", "gitdir:").value_or(site.git_folder);
  // A rebase detaches HEAD, and notes where it came from.
  for (const char* file : {"HEAD", "rebase-merge/head-name", "rebase-apply/head-name"}) {
    const std::string text = utf8::Repair(ReadBytes(own / file).value_or(""));
    std::string_view name = utf8::Trim(text);
    if (name.starts_with("ref:")) name = utf8::Trim(name.substr(4));
    constexpr std::string_view kBranches = "refs/heads/";
    // With reftable, HEAD is a placeholder.
    if (name.starts_with(kBranches) && !name.ends_with("/.invalid"))
      return std::string(name.substr(kBranches.size()));
  }
  return "";
}

std::string FolderInRepository(const fs::path& folder) {
  const fs::path relative = RealPath(folder).lexically_relative(SiteOf(folder).root);
  return relative == "." ? "" : utf8::Repair(relative.native());
}

std::string RootCommit(const fs::path& git_folder, absl::Duration patience) {
  if (std::error_code error; patience <= absl::ZeroDuration() || fs::exists(git_folder / "shallow", error))
    return "";
  const absl::StatusOr<Git> git = Git::ForHistory(git_folder);
  if (!git.ok()) return "";
  const std::string line =
      git->Read({.arguments = {"rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"},
                 .patience = patience})
          .value_or("");
  const std::string_view commit = utf8::Trim(line);
  return commit.size() >= 40 && std::ranges::all_of(commit, absl::ascii_isxdigit) ? std::string(commit) : "";
}

}  // namespace remora
