#include "index-service/memory/memories.h"

#include "index-service/memory/cleaning.h"
#include "index-service/memory/erase.h"
#include "index-service/memory/side_fields.h"
#include "index-service/memory/task_kinds.h"
#include "index-service/storage/undo_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::LockedAgent;
using storage::Memory;
using storage::MemoryTable;
using storage::Receipt;
using Result = StoreOutcome::Result;

absl::StatusOr<std::string> CleanSideField(std::string_view field, std::string_view json,
                                           const Settings& settings) {
  ASSIGN_OR_RETURN(std::string compact, CompactJson(field, json));
  RETURN_IF_ERROR(CheckLength(field, compact, settings.max_metadata_length, "MAX_METADATA_LENGTH"));
  return compact;
}

absl::StatusOr<Memory> Prepare(const Core& core, const NewMemory& input) {
  RETURN_IF_ERROR(RequireAgent(input.agent));
  RETURN_IF_ERROR(CheckProject(input.project));
  if (!input.timestamp.empty()) RETURN_IF_ERROR(CheckTimestamp("timestamp", input.timestamp));
  const absl::Time now = core.now();
  Memory memory{{.agent = input.agent,
                 .project = input.project,
                 .channel = input.channel,
                 .created_at = FormatRowTime(now),
                 .created = now}};
  ASSIGN_OR_RETURN(memory.content, CleanBody("content", input.content, core.settings().max_content_length));
  ASSIGN_OR_RETURN(
      memory.source,
      CleanSideField("source", input.source.value_or(MakeSource("Agent", input.agent, "")), core.settings()));
  ASSIGN_OR_RETURN(memory.metadata, CleanSideField("metadata", input.metadata, core.settings()));
  memory.source = CanonicalSource(memory.source);
  memory.msg_id = input.msg_id;
  memory.timestamp = input.timestamp.empty() ? FormatTimestamp(now) : input.timestamp;
  memory.locked = input.lock;
  DeriveAttribution(memory);
  return memory;
}

struct Duplicate {
  Result result;
  Memory existing;
};

absl::StatusOr<std::optional<Duplicate>> FindDuplicate(Connection& connection, const Memory& memory) {
  const auto covers = [](const std::string& existing, const std::string& own) {
    return existing.empty() || existing == own;
  };
  ASSIGN_OR_RETURN(std::vector<Memory> rows,
                   storage::MemoriesWithMsgId(connection, memory.agent, memory.msg_id));
  for (Memory& row : rows) {
    if (covers(row.project, memory.project)) return Duplicate{Result::kKnownMsgId, std::move(row)};
  }
  ASSIGN_OR_RETURN(rows, MemoryTable(connection).WithText(memory.agent, memory.content));
  for (Memory& row : rows) {
    if (covers(row.project, memory.project) && covers(row.channel, memory.channel)) {
      if (row.source_id.empty() || memory.source_id.empty() || row.source_id == memory.source_id)
        return Duplicate{Result::kKnownContent, std::move(row)};
      return AlreadyExists("{} already holds this text, under another source id", row.ref().ToString());
    }
  }
  return std::nullopt;
}

absl::Status RequireUnlocked(const Memory& memory) {
  return memory.locked ? FailedPrecondition("{} is locked; call unlock_memory first", memory.ref().ToString())
                       : absl::OkStatus();
}

absl::Status WriteLock(Connection& connection, const LockedAgent& agent, Memory& memory, bool locked) {
  if (std::exchange(memory.locked, locked) == locked) return absl::OkStatus();
  return MemoryTable(connection).Replace(agent, memory);
}

absl::StatusOr<Receipt> InsertUnlessKnown(Core& core, Connection& connection, const LockedAgent& agent,
                                          Memory& memory, const RecordVectors& vectors) {
  ASSIGN_OR_RETURN(std::optional<Duplicate> duplicate, FindDuplicate(connection, memory));
  if (duplicate) {
    if (memory.locked) RETURN_IF_ERROR(WriteLock(connection, agent, duplicate->existing, true));
    return Receipt{{static_cast<int64_t>(duplicate->result), duplicate->existing.id}};
  }
  RETURN_IF_ERROR(MemoryTable(connection).Insert(agent, memory));
  ASSIGN_OR_RETURN(const bool embedded, core.vectorizer().Save(connection, agent, memory.ref(), vectors));
  return Receipt{{static_cast<int64_t>(Result::kStored), memory.id, embedded ? 1 : 0}};
}

DeclareInput AssociationsOf(const NewMemory& input, int64_t id) {
  return {.agent = input.agent,
          .project = input.project,
          .channel = input.channel,
          .anchor = RecordRef{.id = id}.ToString(),
          .declarations = *input.associations};
}

}  // namespace

absl::StatusOr<StoreOutcome> Store(Core& core, const Call& call, const NewMemory& input) {
  ASSIGN_OR_RETURN(Memory memory, Prepare(core, input));
  ASSIGN_OR_RETURN(std::optional<AheadOfClock> ahead, CheckAgainstClock(core, input.timestamp));
  // This first look only saves embedding a repeat. The one under the lock decides.
  ASSIGN_OR_RETURN(const std::optional<Duplicate> likely, core.database().Get([&](Connection& connection) {
    return FindDuplicate(connection, memory);
  }));
  const RecordVectors vectors =
      likely ? RecordVectors() : core.vectorizer().EmbedNow(memory.content, call.deadline);

  std::optional<Declared> declared;
  const auto write = [&](Connection& connection) -> absl::StatusOr<Receipt> {
    ASSIGN_OR_RETURN(const LockedAgent agent, storage::ChangeLog(connection).Lock(memory.agent));
    ASSIGN_OR_RETURN(Receipt receipt, InsertUnlessKnown(core, connection, agent, memory, vectors));
    if (input.associations) {
      ASSIGN_OR_RETURN(declared, DeclareIn(connection, agent, AssociationsOf(input, receipt[1]), core.now()));
    }
    return receipt;
  };
  ASSIGN_OR_RETURN(const Receipt receipt, core.WriteOnce(call, write));
  if (input.associations && !declared) {
    // A repeated request. Declaring again changes nothing, and gives the ids that its answer needs.
    ASSIGN_OR_RETURN(declared, Declare(core, AssociationsOf(input, receipt[1])));
  }
  StoreOutcome outcome{.result = static_cast<Result>(receipt[0]),
                       .id = receipt[1],
                       .embedded = receipt[2] != 0,
                       .declared = std::move(declared)};
  if (outcome.result == Result::kStored) {
    outcome.notes = NotesOn(core, memory.content, vectors);
    outcome.notes.ahead = std::move(ahead);
  }
  return outcome;
}

absl::StatusOr<WriteNotes> UpdateMemory(Core& core, const Call& call, const Target& target,
                                        std::string_view content) {
  ASSIGN_OR_RETURN(const std::string clean,
                   CleanBody("content", content, core.settings().max_content_length));
  const RecordVectors vectors = core.vectorizer().EmbedNow(clean, call.deadline);
  const auto edit = [&](Connection& connection, const LockedAgent& agent, Memory& memory) -> absl::Status {
    RETURN_IF_ERROR(RequireUnlocked(memory));
    if (memory.content == clean) return absl::OkStatus();
    MemoryTable memories(connection);
    ASSIGN_OR_RETURN(const std::vector<Memory> twins, memories.WithText(agent.id, clean));
    for (const Memory& twin : twins) {
      if (twin.project == memory.project && twin.channel == memory.channel) {
        return AlreadyExists("{} already has this text; delete one of the two instead",
                             twin.ref().ToString());
      }
    }
    RETURN_IF_ERROR(storage::UndoTable(connection).Forget(agent, memory.ref()));
    memory.content = clean;
    RETURN_IF_ERROR(memories.Replace(agent, memory));
    RETURN_IF_ERROR(core.vectorizer().Save(connection, agent, memory.ref(), vectors).status());
    return QueueScrub(connection, core.now());
  };
  RETURN_IF_ERROR(ChangeOwned<Memory>(core, call, target, edit));
  return NotesOn(core, clean, vectors);
}

absl::Status DeleteMemory(Core& core, const Call& call, const Target& target) {
  return ChangeOwned<Memory>(core, call, target,
                             [&](Connection& connection, const LockedAgent& agent, Memory& memory) {
                               RETURN_IF_ERROR(RequireUnlocked(memory));
                               return EraseRecord(connection, agent, memory.ref(), core.now());
                             });
}

absl::Status SetLocked(Core& core, const Call& call, const Target& target, bool locked) {
  return ChangeOwned<Memory>(core, call, target,
                             [&](Connection& connection, const LockedAgent& agent, Memory& memory) {
                               return WriteLock(connection, agent, memory, locked);
                             });
}

}  // namespace remora::memory
