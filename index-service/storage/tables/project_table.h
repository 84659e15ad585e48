// Projects have no rows of their own: a project is the records that name it, and its aliases.
#pragma once

#include <string>
#include <vector>

#include "index-service/storage/tables/change_log.h"

namespace remora::storage {

// Starts the names that stand for a root commit. No record is ever stored under one.
inline constexpr std::string_view kRootName = "root:";

// Another name for a project.
struct Alias {
  std::string agent;
  std::string name;
  std::string project;  // Never an alias itself.
};

struct ProjectSize {
  std::string project;
  int64_t memories = 0;  // Curated ones.
  int64_t turns = 0;
  int64_t episodes = 0;
  absl::Time newest;
};

class ProjectTable {
 public:
  ProjectTable(Connection& connection, std::string_view agent) : connection_(connection), agent_(agent) {}

  // The project that `name` is an alias of, or else `name`.
  absl::StatusOr<std::string> Resolve(const std::string& name);
  // What was an alias of `name` becomes one of `project` too.
  absl::Status PutAlias(std::string_view name, std::string_view project);
  absl::Status DeleteAlias(std::string_view name);
  absl::Status DeleteAliasesOf(std::string_view project);
  absl::Status DeleteAll();
  // By name. Of every agent, for the agent "".
  absl::StatusOr<std::vector<Alias>> Aliases();

  absl::StatusOr<bool> HasRecords(std::string_view project);
  // By id. The global pool is among them, as "".
  absl::StatusOr<std::vector<ProjectSize>> Sizes();

  // Visits every record, with its project.
  absl::Status WalkPlaces(absl::FunctionRef<void(RecordRef, std::string_view)> visit);

  // Moves every row from the project `from` to the project `to`, with undo's copies and the aliases. Returns
  // how many records there were.
  absl::StatusOr<int64_t> Move(const LockedAgent& agent, std::string_view from, std::string_view to);

 private:
  absl::Status RepointAliases(std::string_view from, std::string_view to);

  Connection& connection_;
  const std::string agent_;
};

}  // namespace remora::storage
