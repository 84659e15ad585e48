#include "index-service/memory/capture/revisions.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "index-service/memory/changes/erasure.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"

namespace remora::capture {
namespace {

using memory::Erasure;
using storage::Connection;
using storage::LockedAgent;
using storage::Memory;
using storage::Tombstone;
using storage::Voice;

std::array<std::string, 2> IdsOf(std::string_view key) { return {storage::TurnId(key), IdWithoutText(key)}; }

absl::StatusOr<std::vector<std::string>> KeysToRetract(storage::TombstoneTable& tombstones,
                                                       const Batch& batch) {
  std::vector<std::string> keys = batch.retracted;
  for (const Turn& turn : batch.turns) {
    if (turn.former_key.empty()) continue;
    ASSIGN_OR_RETURN(const auto erased,
                     tombstones.TimeOf(Tombstone::Kind::kTurn, storage::TurnId(turn.former_key)));
    if (erased) keys.push_back(turn.redacted ? std::string(KeyWithoutText(turn.key)) : turn.key);
  }
  return keys;
}

void Correct(const Arrival& arrival, Erasure& erasure) {
  const Memory& read = arrival.pieces.front();
  const bool is_not_users = read.voice == Voice::kScripted || read.voice == Voice::kAgent;
  const bool is_whole =
      arrival.pieces.size() == 1 &&
      std::ranges::count(arrival.stored, Tier::kTurn, [](const Memory& row) { return row.traits.tier; }) == 1;
  bool is_changed = false;
  for (Memory row : arrival.stored) {
    if (row.traits.tier != Tier::kTurn) continue;
    const bool is_wrapped =
        is_whole && row.content != read.content && row.content.find(read.content) != std::string::npos;
    const bool is_misheard = is_not_users && row.voice != read.voice;
    if (!is_wrapped && !is_misheard) continue;
    is_changed = true;
    row.voice = read.voice;
    row.source = read.source;
    erasure.AddRewrite(row, is_wrapped ? read.content : row.content);
  }
  for (const Memory& row : arrival.stored) {
    if (is_changed && row.traits.tier == Tier::kCandidate &&
        arrival.own_words.find(row.content) == std::string::npos) {
      erasure.AddRow(row);
    }
  }
}

}  // namespace

absl::Status Retract(memory::Core& core, Connection& connection, const LockedAgent& agent,
                     const Batch& batch) {
  storage::TombstoneTable tombstones(connection, agent.id);
  ASSIGN_OR_RETURN(const std::vector<std::string> keys, KeysToRetract(tombstones, batch));
  Erasure erasure(core, connection, agent.id);
  for (const std::string& key : keys) {
    bool is_stored = false;
    for (const std::string& id : IdsOf(key)) {
      ASSIGN_OR_RETURN(const std::vector<Memory> rows,
                       storage::MemoriesWithMsgIdFrom(connection, agent.id, id));
      is_stored = is_stored || !rows.empty();
      // A fork that undoes a turn which it copied leaves the original's alone.
      if (const auto turn = std::ranges::find(rows, batch.conversation, &Memory::conversation);
          turn != rows.end())
        RETURN_IF_ERROR(erasure.AddRetracted(*turn));
    }
    if (!is_stored)
      RETURN_IF_ERROR(
          tombstones.Put(Tombstone::For(Tombstone::Kind::kTurn, storage::TurnId(key), core.now())).status());
  }
  return erasure.Apply(agent, Erasure::Locked::kKept);
}

absl::StatusOr<int64_t> KeepOnlyStanding(memory::Core& core, Connection& connection, const LockedAgent& agent,
                                         const Batch& batch) {
  if (!batch.standing || batch.conversation.empty()) return 0;
  ASSIGN_OR_RETURN(const std::optional<absl::Time> until, memory::ReadTime("until", batch.standing->until));
  absl::flat_hash_set<std::string> ids;
  for (const std::string& key : batch.standing->keys) {
    for (std::string& id : IdsOf(key)) ids.insert(std::move(id));
  }
  std::vector<Memory> gone;
  // An editor may keep two records, which divide a reply differently. So a reply only goes with its prompt.
  bool prompt_is_gone = false;
  RETURN_IF_ERROR(
      storage::MemoryTable(connection).Walk(memory::TurnsOf(agent.id, batch.conversation), [&](Memory& turn) {
        const std::string id(storage::TurnOf(turn.msg_id));
        const bool stands = id.empty() || ids.contains(id);
        if (memory::IsUsersTurn(turn)) {
          if (until && turn.created > *until) return false;
          prompt_is_gone = !stands;
        }
        if (prompt_is_gone && !stands) gone.push_back(std::move(turn));
        return true;
      }));
  Erasure erasure(core, connection, agent.id);
  erasure.LetItComeBack();
  for (const Memory& turn : gone) RETURN_IF_ERROR(erasure.AddRetracted(turn));
  RETURN_IF_ERROR(erasure.Apply(agent, Erasure::Locked::kKept));
  return std::ssize(gone);
}

absl::Status CorrectKnownTurns(memory::Core& core, Connection& connection, const LockedAgent& agent,
                               std::span<const Arrival> arrivals) {
  Erasure erasure(core, connection, agent.id);
  for (const Arrival& arrival : arrivals) {
    if (arrival.fate == Arrival::Fate::kKnown && !arrival.pieces.empty()) Correct(arrival, erasure);
  }
  return erasure.Apply(agent, Erasure::Locked::kKept);
}

}  // namespace remora::capture
