#include "index-service/memory/history/sharing.h"

#include <algorithm>

#include "index-service/memory/core/input_checks.h"
#include "index-service/storage/tables/project_table.h"
#include "index-service/storage/tables/shared_projects.h"

namespace remora::history {

absl::StatusOr<std::vector<std::string>> Share(memory::Core& core, const std::string& agent,
                                               const std::string& project, std::optional<bool> shared) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  if (shared) {
    if (project.empty() || project.find('\n') != std::string::npos)
      return InvalidArgument("name one project, such as chatgpt");
    RETURN_IF_ERROR(core.Write([&](storage::Connection& connection) -> absl::Status {
      RETURN_IF_ERROR(storage::ChangeLog(connection).Lock(agent).status());
      storage::SharedProjects projects(connection, agent);
      ASSIGN_OR_RETURN(const std::vector<std::string> before, projects.All());
      ASSIGN_OR_RETURN(const bool exists, storage::ProjectTable(connection, agent).HasRecords(project));
      if (!exists && std::ranges::count(before, project) == 0)
        return NotFound("there is no project {}; `remora project list` shows them", project);
      return projects.Set(project, *shared);
    }));
  }
  return core.Read(
      [&](storage::Connection& snapshot) { return storage::SharedProjects(snapshot, agent).All(); });
}

}  // namespace remora::history
