#include "index-service/memory/changes/removal.h"

#include "index-service/resident/snapshots.h"
#include "index-service/storage/tables/agent_settings.h"
#include "index-service/storage/tables/association_table.h"
#include "index-service/storage/tables/bookmark_table.h"
#include "index-service/storage/tables/injection_table.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/project_table.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/undo_table.h"
#include "index-service/storage/tables/version_table.h"
#include "index-service/tasks/task_kinds.h"

namespace remora::memory {

absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now) {
  RETURN_IF_ERROR(storage::UndoTable(connection).Forget(agent, record));
  RETURN_IF_ERROR(RemoveRecord(connection, agent, record));
  if (record.kind == RecordKind::kMemory)
    RETURN_IF_ERROR(storage::VersionTable(connection).Delete(agent, record.id));
  RETURN_IF_ERROR(BreakSeal(connection, agent.id));
  return QueueScrub(connection, now);
}

absl::Status RemoveRecord(storage::Connection& connection, const storage::LockedAgent& agent,
                          RecordRef record) {
  RETURN_IF_ERROR(record.kind == RecordKind::kMemory
                      ? storage::MemoryTable(connection).Delete(agent, record.id)
                      : storage::EpisodeTable(connection).Delete(agent, record.id));
  RETURN_IF_ERROR(storage::VectorTable(connection).Put(agent, record, storage::kNoModel, {}));
  RETURN_IF_ERROR(tasks::TaskQueue(connection).Cancel(EmbedTask(agent.id, record)));
  return storage::AssociationTable(connection).ForgetRecord(agent, record);
}

absl::Status EraseAgent(storage::Connection& connection, const storage::LockedAgent& agent) {
  RETURN_IF_ERROR(storage::VectorTable(connection).DeleteAll(agent));
  RETURN_IF_ERROR(storage::VersionTable(connection).DeleteAll(agent));
  RETURN_IF_ERROR(storage::AssociationTable(connection).DeleteAll(agent));
  RETURN_IF_ERROR(storage::AgentSettings(connection).DeleteAll(agent.id));
  RETURN_IF_ERROR(storage::UndoTable(connection).DeleteAll(agent));
  RETURN_IF_ERROR(storage::BookmarkTable(connection).DeleteAll(agent));
  RETURN_IF_ERROR(storage::MarkTable(connection, agent.id).DeleteAll());
  RETURN_IF_ERROR(storage::ProjectTable(connection, agent.id).DeleteAll());
  RETURN_IF_ERROR(storage::InjectionTable(connection, agent.id).DeleteBefore(absl::InfiniteFuture()));
  RETURN_IF_ERROR(tasks::TaskQueue(connection).CancelAll(agent.id));
  return storage::ChangeLog(connection).Erase(agent);
}

absl::StatusOr<Wiped> WipeAgent(storage::Connection& connection, const storage::LockedAgent& agent) {
  Wiped wiped;
  ASSIGN_OR_RETURN(wiped.memories, storage::MemoryTable(connection).DeleteAll(agent));
  ASSIGN_OR_RETURN(wiped.episodes, storage::EpisodeTable(connection).DeleteAll(agent));
  ASSIGN_OR_RETURN(wiped.profiles, storage::ProfileTable(connection).DeleteAll(agent));
  RETURN_IF_ERROR(EraseAgent(connection, agent));
  return wiped;
}

}  // namespace remora::memory
