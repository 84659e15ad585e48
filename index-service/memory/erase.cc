#include "index-service/memory/erase.h"

#include "index-service/memory/task_kinds.h"
#include "index-service/storage/association_table.h"
#include "index-service/storage/record_table.h"

namespace remora::memory {

absl::Status EraseRecord(storage::Connection& connection, const storage::LockedAgent& agent, RecordRef record,
                         absl::Time now) {
  RETURN_IF_ERROR(record.kind == RecordKind::kMemory
                      ? storage::MemoryTable(connection).Delete(agent, record.id)
                      : storage::EpisodeTable(connection).Delete(agent, record.id));
  RETURN_IF_ERROR(storage::VectorTable(connection).Put(agent, record, storage::kNoModel, {}));
  RETURN_IF_ERROR(tasks::TaskQueue(connection).Cancel(EmbedTask(agent.id, record)));
  RETURN_IF_ERROR(storage::AssociationTable(connection).ForgetRecord(agent, record));
  return QueueScrub(connection, now);
}

}  // namespace remora::memory
