#include "index-service/memory/records/rename_project.h"

#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {

using storage::Connection;
using storage::Mark;
using storage::MarkTable;

absl::Status RenameProject(Core& core, const std::string& agent, const std::string& former,
                           const std::string& project) {
  if (former.empty() || project.empty() || former == project) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto renamed, core.Read([&](Connection& snapshot) {
    return MarkTable(snapshot, agent).Find(Mark::kRenamedProject, former);
  }));
  if (renamed) return absl::OkStatus();
  return core.Write([&](Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const storage::LockedAgent owner, storage::ChangeLog(connection).Lock(agent));
    RETURN_IF_ERROR(storage::MoveProject(connection, owner, former, project));
    MarkTable marks(connection, agent);
    return marks.Put(Mark::kRenamedProject, former, core.now());
  });
}

}  // namespace remora::memory
