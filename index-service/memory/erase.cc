#include "index-service/memory/erase.h"

#include "index-service/memory/task_kinds.h"
#include "index-service/storage/association_table.h"
#include "index-service/storage/record_table.h"
#include "index-service/storage/undo_table.h"

namespace remora::memory {

absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now) {
  RETURN_IF_ERROR(storage::UndoTable(connection).Forget(agent, record));
  RETURN_IF_ERROR(RemoveRecord(connection, agent, record));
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

}  // namespace remora::memory
