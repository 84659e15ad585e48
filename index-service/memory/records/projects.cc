#include "index-service/memory/records/projects.h"

#include <algorithm>
#include <map>

#include "index-service/memory/core/input_checks.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/shared_projects.h"
#include "index-service/storage/tables/tombstone_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::ProjectTable;

absl::StatusOr<int64_t> MoveAll(Connection& connection, const storage::LockedAgent& agent,
                                const std::string& from, const std::string& to) {
  RETURN_IF_ERROR(storage::TombstoneTable(connection, agent.id).Move(from, to));
  RETURN_IF_ERROR(storage::SharedProjects(connection, agent.id).Set(from, false));
  return ProjectTable(connection, agent.id).Move(agent, from, to);
}

// "shop/api", of "github.com/shop/api".
std::string_view WithoutHost(std::string_view id) { return id.substr(id.find('/') + 1); }

// Two clients' forks of one repository, or two sites from one template, must stay apart.
bool MayJoin(const Checkout& checkout, const std::string& upstream, std::span<const storage::Alias> aliases) {
  bool has_root = false;
  bool has_our_root = checkout.root_commit.empty();
  for (const storage::Alias& alias : aliases) {
    if (alias.project != upstream) continue;
    if (alias.name.starts_with(storage::kRootName)) {
      has_root = true;
      has_our_root =
          has_our_root || alias.name.substr(storage::kRootName.size()).starts_with(checkout.root_commit);
    } else if (!WithoutHost(alias.name).ends_with(WithoutHost(upstream))) {
      return false;
    }
  }
  return has_our_root || !has_root;
}

// The project that `project`, which is the checkout's, is to join; empty if there is none.
absl::StatusOr<std::string> UpstreamToJoin(ProjectTable& table, const Checkout& checkout,
                                           const std::string& project) {
  if (checkout.upstreams.empty()) return "";
  ASSIGN_OR_RETURN(const bool is_established, table.HasRecords(project));
  if (is_established) return "";
  ASSIGN_OR_RETURN(const std::vector<storage::Alias> aliases, table.Aliases());
  for (const std::string& name : checkout.upstreams) {
    ASSIGN_OR_RETURN(std::string upstream, table.Resolve(name));
    ASSIGN_OR_RETURN(const bool has_records, table.HasRecords(upstream));
    if (has_records && WithoutHost(upstream) == WithoutHost(name) && MayJoin(checkout, upstream, aliases))
      return upstream;
  }
  return "";
}

// The projects that the checkout's names stand for, each once, that of its id first.
absl::StatusOr<std::vector<std::string>> ProjectsNamed(ProjectTable& table, const Checkout& checkout) {
  std::vector<std::string> projects;
  ASSIGN_OR_RETURN(projects.emplace_back(), table.Resolve(checkout.id));
  for (const std::string& name : checkout.names) {
    ASSIGN_OR_RETURN(std::string project, table.Resolve(name));
    if (std::ranges::count(projects, project) == 0) projects.push_back(std::move(project));
  }
  ASSIGN_OR_RETURN(std::string upstream, UpstreamToJoin(table, checkout, projects.front()));
  if (!upstream.empty() && std::ranges::count(projects, upstream) == 0)
    projects.push_back(std::move(upstream));
  return projects;
}

absl::StatusOr<std::vector<Checkout::Move>> MovesToMake(Connection& connection, const Checkout& checkout) {
  std::vector<Checkout::Move> moves;
  for (const Checkout::Move& move : checkout.moves) {
    ASSIGN_OR_RETURN(
        const auto made,
        storage::MarkTable(connection, checkout.agent).Find(storage::Mark::kMovedProject, move.token));
    if (!made && !move.former.empty()) moves.push_back(move);
  }
  return moves;
}

absl::StatusOr<std::string> Unite(Connection& connection, const Checkout& checkout, absl::Time now) {
  ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock(checkout.agent));
  ProjectTable table(connection, agent.id);
  ASSIGN_OR_RETURN(const std::vector<Checkout::Move> moves, MovesToMake(connection, checkout));
  for (const Checkout::Move& move : moves) {
    ASSIGN_OR_RETURN(const std::string to, table.Resolve(checkout.id));
    if (move.former != to) {
      // The old names are free again, for the next clone of a template.
      RETURN_IF_ERROR(table.DeleteAlias(move.former));
      RETURN_IF_ERROR(table.DeleteAliasesOf(move.former));
      RETURN_IF_ERROR(MoveAll(connection, agent, move.former, to).status());
    }
    RETURN_IF_ERROR(
        storage::MarkTable(connection, agent.id).Put(storage::Mark::kMovedProject, move.token, now));
  }

  ASSIGN_OR_RETURN(std::vector<std::string> projects, ProjectsNamed(table, checkout));
  const auto is_root = [](const std::string& name) { return name.starts_with(storage::kRootName); };
  if (std::ssize(projects) - std::ranges::count_if(projects, is_root) > 1) {
    // The one that has records keeps its id.
    ASSIGN_OR_RETURN(const std::vector<storage::ProjectSize> sizes, table.Sizes());
    std::ranges::stable_partition(projects, [&](const std::string& project) {
      return std::ranges::count(sizes, project, &storage::ProjectSize::project) > 0;
    });
  }
  for (const std::string& other : std::span(projects).subspan(1)) {
    if (!is_root(other)) RETURN_IF_ERROR(MoveAll(connection, agent, other, projects.front()).status());
    RETURN_IF_ERROR(table.PutAlias(other, projects.front()));
  }
  return projects.front();
}

}  // namespace

absl::StatusOr<std::string> IdentifyProject(Core& core, const Call& call, const Checkout& checkout) {
  RETURN_IF_ERROR(RequireAgent(checkout.agent));
  if (checkout.id.empty() || std::ranges::count(checkout.names, "") > 0)
    return InvalidArgument("a project's name cannot be empty");
  std::vector<std::string> projects;
  ASSIGN_OR_RETURN(const auto moves,
                   core.Read([&](Connection& snapshot) -> absl::StatusOr<std::vector<Checkout::Move>> {
                     ProjectTable table(snapshot, checkout.agent);
                     ASSIGN_OR_RETURN(projects, ProjectsNamed(table, checkout));
                     return MovesToMake(snapshot, checkout);
                   }));
  if (call.only_reads || (moves.empty() && projects.size() == 1)) return projects.front();
  return core.Write([&](Connection& connection) { return Unite(connection, checkout, core.now()); });
}

absl::StatusOr<int64_t> MoveProject(Core& core, const Call& call, const ProjectMove& move) {
  RETURN_IF_ERROR(RequireAgent(move.agent));
  RETURN_IF_ERROR(CheckProject(move.to));
  if (move.from.empty() || move.to.empty())
    return InvalidArgument("name both projects; a memory is made global one at a time, by editing it");
  return core.WriteOnce(call, [&](Connection& connection) -> absl::StatusOr<int64_t> {
    ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock(move.agent));
    ProjectTable table(connection, agent.id);
    // An alias is given a new meaning by itself. The records stay with the project that it stood for.
    if (move.keeps_name) RETURN_IF_ERROR(table.DeleteAlias(move.from));
    ASSIGN_OR_RETURN(const std::string from, table.Resolve(move.from));
    ASSIGN_OR_RETURN(std::string to, table.Resolve(move.to));
    if (to == from) to = move.to;
    if (to == from) return 0;
    ASSIGN_OR_RETURN(const int64_t records, MoveAll(connection, agent, from, to));
    if (move.keeps_name) {
      RETURN_IF_ERROR(table.PutAlias(from, to));
    } else if (records == 0) {
      return NotFound("that project has no records; `remora project list` shows those that do");
    }
    return records;
  });
}

absl::StatusOr<std::vector<ListedProject>> ListProjects(Core& core, const std::string& agent) {
  RETURN_IF_ERROR(RequireAgent(agent));
  return core.Read([&](Connection& snapshot) -> absl::StatusOr<std::vector<ListedProject>> {
    ProjectTable table(snapshot, agent);
    ASSIGN_OR_RETURN(const std::vector<storage::ProjectSize> sizes, table.Sizes());
    ASSIGN_OR_RETURN(const std::vector<storage::Alias> aliases, table.Aliases());
    std::map<std::string, ListedProject> by_id;
    for (const storage::ProjectSize& size : sizes) by_id[size.project].size = size;
    for (const storage::Alias& alias : aliases) {
      if (alias.name.starts_with(storage::kRootName)) continue;
      by_id[alias.project].size.project = alias.project;
      by_id[alias.project].aliases.push_back(alias.name);
    }
    std::vector<ListedProject> projects;
    projects.reserve(by_id.size());
    for (auto& [id, project] : by_id) projects.push_back(std::move(project));
    std::ranges::stable_sort(projects, std::greater(),
                             [](const ListedProject& project) { return project.size.newest; });
    return projects;
  });
}

}  // namespace remora::memory
