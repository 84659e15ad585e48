#include "cli/capture/source_import.h"

#include <absl/time/clock.h>

#include "client/project/project.h"
#include "client/project/repository.h"
#include "client/project/workplace.h"
#include "common/hash.h"
#include "common/os/file.h"
#include "common/status.h"
#include "common/utf8.h"
#include "remora/v1/sources.pb.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;
using sources::Followed;

struct Located {
  Followed followed;  // As it has been followed so far, if at all.
  std::string file;   // From its root. Empty for a repository.
  bool in_repository = false;
};

absl::StatusOr<Located> Locate(Session& session, const NamedSource& source) {
  const fs::path path = RealPath(source.path);
  const fs::path folder = source.is_repository ? path : path.parent_path();
  const fs::path& home = session.settings().home;
  const Project own = FolderProject(folder, home);
  Located located{.followed = {.root = own.is_repository ? own.root : folder},
                  .in_repository = own.is_repository};
  Followed& followed = located.followed;
  if (!source.is_repository) located.file = path.lexically_relative(followed.root);
  if (!utf8::IsValid(located.file) || located.file.find('\n') != std::string::npos)
    return InvalidArgument("the file's name is not one line of UTF-8; rename it");

  if (const std::optional<std::string>& chosen = session.options().project) {
    followed.project = *chosen;
  } else if (own.is_repository || source.is_repository) {
    followed.project = own.id;
  } else if (const Project here = FolderProject(WorkingFolder(session.settings()), home);
             here.is_repository) {
    followed.project = here.id;
  }
  // Every clone of a repository is one origin, under whatever id its project has.
  followed.origin = own.is_repository && followed.project == own.id
                        ? "repository"
                        : HexHash(own.is_repository ? own.id : folder.native());
  for (Followed& known : sources::ListFollowed(session.settings(), session.options().agent)) {
    if (known.root != followed.root) continue;
    // The project may have been given another id since, and a file is the same wherever it is named from.
    const bool is_same = known.project == followed.project ||
                         (known.origin == followed.origin && known.origin == "repository") ||
                         (!session.options().project && known.files.contains(located.file));
    if (!is_same) continue;
    if (known.origin == "repository" && followed.origin == known.origin) known.project = followed.project;
    followed = std::move(known);
    break;
  }
  return located;
}

bool IsExcluded(const Session& session, const Followed& followed) {
  return session.exclusions().Covers(followed.project, followed.root) ||
         std::ranges::any_of(followed.files, [&](const std::string& file) {
           return session.exclusions().Covers("", (followed.root / file).parent_path());
         });
}

// Anybody may have written the rules on a branch that was checked out to be looked at. So they are taken only
// from the branch on which the user named the repository, and from its main one, and not during a merge.
bool IsOnTrustedBranch(const Git& git, const Followed& followed) {
  const std::string branch = CurrentBranch(followed.root);
  if (branch.empty() || git.Read({.arguments = {"rev-parse", "--quiet", "--verify", "MERGE_HEAD"}}).ok())
    return false;
  if (branch == followed.branch) return true;
  const absl::StatusOr<std::string> main =
      git.Read({.arguments = {"symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"}});
  return main.ok() ? *main == fmt::format("refs/remotes/origin/{}\n", branch)
                   : branch == "main" || branch == "master";
}

absl::Status Follow(Session& session, Followed followed, bool in_repository) {
  std::optional<Git> git;
  if (in_repository) {
    ASSIGN_OR_RETURN(git, Git::Open(followed.root));
    if (!IsOnTrustedBranch(*git, followed)) return absl::OkStatus();
  }
  const Followed before = followed;
  // Another repository may have been put in its place.
  if (followed.origin == "repository") {
    const Project now = FolderProject(followed.root, session.settings().home);
    if (!now.is_repository || session.Identify(followed.project, followed.root) != now.id)
      return absl::OkStatus();
    followed.project = now.id;
  }
  const absl::Status status = SyncSource(session, git ? &*git : nullptr, followed);
  // The user may have stopped it, or named more, meanwhile.
  if (followed != before &&
      std::ranges::count(sources::ListFollowed(session.settings(), session.options().agent), before) > 0)
    RETURN_IF_ERROR(SaveFollowed(session.settings(), session.options().agent, followed));
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace

absl::Status ImportSource(Session& session, const NamedSource& source) {
  if (std::error_code error; source.is_repository && !fs::is_directory(source.path, error))
    return InvalidArgument("{} is not a folder; --repo takes a repository's", source.path.string());
  ASSIGN_OR_RETURN(Located located, Locate(session, source));
  Followed& followed = located.followed;
  if (source.is_repository) followed.whole = true;
  if (!source.is_repository) followed.files.insert(located.file);
  if (IsExcluded(session, followed)) return ExcludedError(followed.root.native());
  followed.project = session.Identify(
      followed.project, located.in_repository ? followed.root : WorkingFolder(session.settings()));
  followed.named_at = absl::FormatTime(absl::RFC3339_full, absl::Now(), absl::UTCTimeZone());
  followed.digest.clear();

  Report& report = session.report();
  const absl::StatusOr<Git> git = Git::Open(followed.root);
  // Naming one file says nothing about the rest of what is checked out.
  Followed asked = followed;
  if (source.is_repository) {
    asked.head.clear();
    const std::string lack = git.ok() ? git->MissingHistory()
                                      : fmt::format("{}; so no commits were read, and no rules of subfolders",
                                                    Message(git.status()));
    if (!lack.empty()) report.notes.push_back(lack);
  } else {
    asked.whole = false;
    asked.files = {located.file};
  }
  if (source.is_repository || followed.branch.empty()) followed.branch = CurrentBranch(followed.root);
  RETURN_IF_ERROR(SyncSource(session, git.ok() ? &*git : nullptr, asked));
  if (!source.is_repository && report.files_read == 0 && !report.problems.empty())
    return InvalidArgument("{}", report.problems.front());
  if (report.dry_run) return absl::OkStatus();
  followed.head = asked.head;
  report.followed = source.is_repository ? followed.root : followed.root / located.file;
  return SaveFollowed(session.settings(), session.options().agent, followed);
}

absl::Status StopFollowing(Session& session, const NamedSource& source, bool undo) {
  ASSIGN_OR_RETURN(Located located, Locate(session, source));
  Followed& followed = located.followed;
  Report& report = session.report();
  const std::string name = source.is_repository ? followed.root : followed.root / located.file;
  bool was_followed = followed.files.erase(located.file) > 0;
  if (source.is_repository) {
    was_followed = !followed.entry.empty();
    followed.whole = false;
    followed.files.clear();
  }
  if (!was_followed && followed.whole)
    return FailedPrecondition(
        "{} was not named by itself; `remora import --repo --stop` stops its repository", name);
  if (was_followed && !report.dry_run)
    RETURN_IF_ERROR(SaveFollowed(session.settings(), session.options().agent, followed));
  if (undo) {
    v1::DropSourcesRequest request;
    request.set_agent_id(session.options().agent);
    request.set_project_id(session.Identify(followed.project, followed.root));
    request.set_origin(followed.origin);
    request.set_file(located.file);
    request.set_dry_run(report.dry_run);
    v1::DropSourcesResponse response;
    RETURN_IF_ERROR(session.Call("DropSources", request, response));
    if (!response.done()) return FailedPrecondition("saving is paused; `remora resume` ends that");
    report.removed = response.removed();
    if (response.kept() > 0)
      report.notes.push_back(
          fmt::format("{} kept, because you have edited, pinned or locked them", response.kept()));
    was_followed = was_followed || response.removed() + response.kept() > 0;
  }
  if (!was_followed)
    return NotFound("{} is not followed; if it was imported with --project, give that too", name);
  report.stopped = name;
  return absl::OkStatus();
}

absl::Status FollowSources(Session& session, const fs::path& folder) {
  for (const Followed& followed : sources::ListFollowed(session.settings(), session.options().agent)) {
    if (std::error_code error; !fs::is_directory(followed.root, error)) continue;
    const Site site = SiteOf(followed.root);
    const bool in_repository = !site.git_folder.empty();
    if (in_repository && (!folder.is_absolute() || SiteOf(folder).place != site.place)) continue;
    if ((in_repository && site.root != followed.root) || IsExcluded(session, followed)) continue;
    const absl::Status status = Follow(session, followed, in_repository);
    if (session.service_failed()) return status;
    if (!status.ok())
      session.report().problems.emplace_back(Message(Annotate(status, followed.root.native())));
  }
  return absl::OkStatus();
}

}  // namespace remora::cli::capture
