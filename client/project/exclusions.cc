#include "client/project/exclusions.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "client/project/checkout_registry.h"
#include "client/project/path_patterns.h"
#include "client/project/project.h"
#include "client/project/repository.h"
#include "common/os/file.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

bool MatchesOrHolds(const std::string& pattern, std::string_view name, char separator = '/') {
  return !name.empty() && (MatchesGlob(pattern, name) || MatchesGlob(pattern + separator + '*', name));
}

bool ItemMatches(const ExclusionItem& item, std::string_view name) {
  return std::ranges::any_of(item.patterns,
                             [&](const std::string& pattern) { return MatchesOrHolds(pattern, name); });
}

// The folder below which all that `pattern` matches must lie. Empty unless it is a path.
fs::path FixedFolder(const std::string& pattern) {
  if (!pattern.starts_with('/')) return {};
  const size_t star = pattern.find('*');
  return star == std::string::npos ? fs::path(pattern) : fs::path(pattern.substr(0, star + 1)).parent_path();
}

// The repositories at and just below `top`, which the registry may never have seen. A hook waits for this, so
// it gives up early in a large tree.
std::vector<Checkout> RepositoriesNear(const fs::path& top) {
  constexpr int kDeepest = 2;
  int entries_left = 300;
  std::vector<Checkout> found;
  for (std::deque<std::pair<fs::path, int>> queue = {{RealPath(top), 0}}; !queue.empty(); queue.pop_front()) {
    const auto [folder, depth] = queue.front();
    std::error_code error;
    if (fs::exists(folder / ".git", error)) {
      const Site site = SiteOf(folder);
      if (site.root == folder && !site.git_folder.empty()) {
        found.push_back({.path = folder,
                         .is_repository = true,
                         .remotes = ReadRemoteNames(site.git_folder),
                         .local_id = AsProjectId(site.place.native())});
        continue;
      }
    }
    if (depth == kDeepest) continue;
    for (fs::directory_iterator entry(folder, error);
         !error && entry != fs::directory_iterator() && --entries_left > 0; entry.increment(error)) {
      if (std::error_code ignored; entry->is_directory(ignored)) queue.emplace_back(*entry, depth + 1);
    }
  }
  return found;
}

}  // namespace

Exclusions::Exclusions(const Settings& settings)
    : home_(settings.home), items_(ParseExclusions(settings.capture_exclude)) {}

bool Exclusions::Covers(std::string_view project, const fs::path& folder) const {
  if (empty()) return false;
  if (!folder.is_absolute()) return Matches(folder.native()) || CoversName(project);
  const fs::path real = RealPath(folder);
  // Asked first, so that the registry notes a worktree while it exists.
  const Project own = FolderProject(real, home_, {.git_patience = absl::ZeroDuration()});
  if (Matches(folder.native()) || Matches(real.native()) || CoversName(project) || CoversName(own.id))
    return true;
  if (own.checkout != nullptr && (Matches(own.checkout->path.native()) ||
                                  std::ranges::any_of(own.checkout->Names(), [&](const std::string& name) {
                                    return CoversName(name);
                                  }))) {
    return true;
  }
  return std::ranges::any_of(reach().removed_worktrees,
                             [&](const std::string& root) { return MatchesOrHolds(root, real.native()); });
}

bool Exclusions::CoversSlug(std::string_view slug) const {
  if (empty()) return false;
  const auto covers = [plain = Slug(slug)](const std::string& pattern) {
    return MatchesOrHolds(Slug(pattern, "*"), plain, '-');
  };
  return std::ranges::any_of(
             items_, [&](const ExclusionItem& item) { return std::ranges::any_of(item.patterns, covers); }) ||
         std::ranges::any_of(reach().removed_worktrees, covers);
}

std::vector<std::string> Exclusions::Problems() const {
  std::vector<std::string> problems;
  for (const ExclusionItem& item : items_) {
    std::string flaw = item.flaw;
    if (const fs::path folder = FixedFolder(item.patterns.front()); !folder.empty()) {
      std::error_code error;
      if (flaw.empty() && !fs::exists(folder, error))
        flaw = fmt::format("there is no folder {}", folder.native());
      if (fs::exists(item.patterns.front(), error)) flaw.clear();
    }
    // The conversations of a folder that is gone can still be imported.
    const auto is_matched = [&](const Checkout& known) {
      return ItemMatches(item, known.path.native()) || ItemMatches(item, known.id());
    };
    if (!flaw.empty() && std::ranges::none_of(CheckoutRegistry(home_).All(), is_matched))
      problems.push_back(fmt::format("\"{}\" in CAPTURE_EXCLUDE matches nothing: {}", item.written, flaw));
  }
  return problems;
}

bool Exclusions::Matches(std::string_view name) const {
  return std::ranges::any_of(items_, [&](const ExclusionItem& item) { return ItemMatches(item, name); });
}

bool Exclusions::CoversName(std::string_view name) const {
  return !name.empty() && (Matches(name) || reach().names.contains(name));
}

const Exclusions::Reach& Exclusions::reach() const {
  if (reach_) return *reach_;
  Reach& reach = reach_.emplace();
  std::vector<Checkout> rest = CheckoutRegistry(home_).All();
  for (const ExclusionItem& item : items_) {
    if (const fs::path top = FixedFolder(item.patterns.front()); !top.empty())
      std::ranges::move(RepositoriesNear(top), std::back_inserter(rest));
  }
  std::set<std::string> uids;
  const auto add_if_removed = [&](const fs::path& root) {
    if (std::error_code error; !fs::exists(root, error)) reach.removed_worktrees.insert(root);
  };
  const auto take = [&](const Checkout& checkout) {
    if (!checkout.leads_to.empty()) {
      if (uids.contains(checkout.uid)) add_if_removed(checkout.path);
      return uids.contains(checkout.uid);
    }
    const std::vector<std::string> names = checkout.Names();
    const auto is_covered = [&](const std::string& name) {
      return Matches(name) || reach.names.contains(name);
    };
    const bool is_folder = checkout.path.is_absolute();
    if (!(is_folder && Matches(checkout.path.native())) && std::ranges::none_of(names, is_covered))
      return false;
    reach.names.insert(names.begin(), names.end());
    uids.insert(checkout.uid);
    if (const Site site = is_folder ? SiteOf(checkout.path) : Site();
        site.root == checkout.path && !site.git_folder.empty()) {
      std::ranges::for_each(ListedWorktrees(site.git_folder), add_if_removed);
    }
    return true;
  };
  // One checkout's names may cover another, whose names cover a third.
  while (std::erase_if(rest, take) > 0) {
  }
  return reach;
}

}  // namespace remora
