#include "cli/capture/destination.h"

#include "cli/transcripts/paths.h"
#include "common/os/file.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

std::string AsName(std::string_view text) {
  constexpr size_t kLongestName = 256;
  return std::string(utf8::Prefix(utf8::Trim(utf8::Repair(text)), kLongestName));
}

std::string FirstOf(std::initializer_list<std::string_view> choices) {
  const auto* const first =
      std::ranges::find_if(choices, [](std::string_view text) { return !text.empty(); });
  return first == choices.end() ? "" : std::string(*first);
}

}  // namespace

const std::string& Destination::ProjectIn(Session& session, const std::string& place) {
  const auto [known, is_new] = repositories.try_emplace(follows_repositories ? place : "");
  if (is_new && known->first.starts_with('/')) {
    const Project found = FolderProject(place, session.settings().home);
    if (found.is_repository) known->second = session.Identify(found.id, place);
  }
  return known->second;
}

absl::StatusOr<Destination> FindDestination(Session& session, const Editor& editor, const SpoolEntry& entry,
                                            Conversation& conversation, const std::string& stored_as,
                                            absl::Time as_of) {
  const fs::path path = RealPath(entry.transcript);
  const PathHints where =
      editor.transcripts->path_hints != nullptr ? editor.transcripts->path_hints(path) : PathHints();
  const fs::path folder = FirstOf({conversation.folder(), where.folder.native(), entry.folder.native()});
  Destination found{.editor = std::string(editor.name),
                    .conversation = AsName(FirstOf({stored_as, AsName(entry.conversation), where.conversation,
                                                    conversation.id(), BareName(path)})),
                    .folder = folder.is_absolute() ? folder : ""};
  found.project = folder.is_absolute() ? FolderProject(folder, session.settings().home, {.as_of = as_of})
                                       : Project{.id = AsName(folder.native())};
  std::string& id = found.project.id;
  std::error_code error;
  const bool is_there = fs::exists(found.folder, error);
  const bool is_lost =
      !is_there && stored_as.empty() && entry.project.empty() && !found.project.is_repository;
  if (is_lost && editor.transcripts->find_remote != nullptr)
    conversation.Describe("", "", editor.transcripts->find_remote(path));
  if (!is_there && !conversation.remote().empty()) id = conversation.remote();
  const bool is_excluded =
      session.exclusions().Covers(id, folder) ||
      session.exclusions().Covers(conversation.remote(), entry.folder) ||
      std::ranges::any_of(where.other_folders,
                          [&](const fs::path& other) { return session.exclusions().Covers("", other); }) ||
      (folder.empty() && session.exclusions().CoversSlug(where.slug));

  // A hook names the folder that the agent is in by now, or the workspace around it.
  const bool in_workspace =
      !entry.folder.empty() && RealPath(folder).native().starts_with(entry.folder.native() + "/");
  found.follows_repositories = is_there && !found.project.is_repository && !in_workspace &&
                               !session.options().project &&
                               IsOneOf(session.settings().project, {"", "auto", "*"});
  const bool has_left = found.follows_repositories && conversation.state().contains("has_moved");

  // An empty id would make it global, and so a part of every project.
  const bool by_slug = folder.empty() && !where.slug.empty();
  const std::string own = by_slug ? AsName(fmt::format("{}/{}", found.editor, where.slug)) : found.editor;
  const std::string natural = FirstOf({has_left ? "" : std::string_view(entry.project), id, own});
  if (is_excluded || session.exclusions().Covers(natural, "")) return ExcludedError(natural);
  const std::optional<std::string>& chosen = session.options().project;
  id = chosen ? *chosen
              : session.Identify(natural, entry.folder.empty() || has_left ? folder : entry.folder, as_of);
  return found;
}

}  // namespace remora::cli::capture
