#include "index-service/memory/changes/eraser.h"

#include "index-service/memory/changes/digests.h"
#include "index-service/memory/changes/supersede.h"
#include "index-service/memory/changes/turn_ids.h"
#include "index-service/resident/snapshots.h"
#include "index-service/storage/tables/agent_settings.h"
#include "index-service/storage/tables/association_table.h"
#include "index-service/storage/tables/bookmark_table.h"
#include "index-service/storage/tables/injection_table.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/undo_table.h"
#include "index-service/storage/tables/version_table.h"
#include "index-service/tasks/task_kinds.h"

namespace remora::memory {

using storage::Mark;
using storage::MarkTable;
using storage::Memory;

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
  RETURN_IF_ERROR(MarkTable(connection, agent.id).DeleteAll());
  RETURN_IF_ERROR(storage::InjectionTable(connection, agent.id).DeleteBefore(absl::InfiniteFuture()));
  RETURN_IF_ERROR(tasks::TaskQueue(connection).CancelAll(agent.id));
  return storage::ChangeLog(connection).Erase(agent);
}

absl::Status Eraser::Erase(RecordRef record) {
  if (record.kind == RecordKind::kMemory) {
    ASSIGN_OR_RETURN(const auto memory, storage::MemoryTable(connection_).Find(agent_.id, record.id));
    return memory ? EraseMemory(*memory) : absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const auto episode, storage::EpisodeTable(connection_).Find(agent_.id, record.id));
  if (!episode) return absl::OkStatus();
  if (episode->is_digest())
    RETURN_IF_ERROR(
        MarkTable(connection_, agent_.id).Put(Mark::kForgottenDigest, episode->conversation, core_.now()));
  return EraseRecord(connection_, agent_, record, core_.now());
}

absl::Status Eraser::EraseMemory(const Memory& memory) {
  const auto replace = [&](const Memory& old) {
    return storage::MemoryTable(connection_).Replace(agent_, old);
  };
  RETURN_IF_ERROR(CancelHandover(connection_, memory, core_.now(), replace));
  ASSIGN_OR_RETURN(std::vector<Memory> predecessors,
                   storage::PredecessorsOf(connection_, agent_.id, memory.id));
  for (Memory& old : predecessors) {
    old.traits.validity.successor = memory.traits.validity.successor;
    RETURN_IF_ERROR(replace(old));
  }
  RETURN_IF_ERROR(EraseRecord(connection_, agent_, memory.ref(), core_.now()));
  if (memory.traits.tier != Tier::kTurn) return absl::OkStatus();

  conversations_.insert(memory.conversation);
  const std::string_view turn = TurnOf(memory.msg_id);
  if (turn.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Memory> derived,
                   storage::MemoriesWithMsgIdFrom(connection_, agent_.id, turn));
  for (const Memory& row : derived) {
    if (row.traits.tier == Tier::kCandidate && !row.locked) RETURN_IF_ERROR(EraseMemory(row));
  }
  return MarkTable(connection_, agent_.id).Put(Mark::kForgottenTurn, turn, core_.now());
}

absl::Status Eraser::Finish(Titles titles) {
  for (const std::string& conversation : std::exchange(conversations_, {})) {
    if (titles == Titles::kErased)
      RETURN_IF_ERROR(
          MarkTable(connection_, agent_.id).Put(Mark::kForgottenTitle, conversation, core_.now()));
    RETURN_IF_ERROR(RenewDigest(core_, connection_, agent_, conversation).status());
  }
  return absl::OkStatus();
}

}  // namespace remora::memory
