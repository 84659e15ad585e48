#include "index-service/memory/briefing/sequel.h"

#include <algorithm>

#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/small_talk.h"
#include "index-service/text/statements/statements.h"

namespace remora::briefing {

absl::StatusOr<Sequel> SequelOf(storage::Connection& snapshot, const storage::Memory& turn) {
  constexpr int kLongestExchange = 64;
  storage::RecordFilter later = memory::TurnsOf(turn.agent, turn.conversation);
  later.newer_than = {turn.created, turn.id};
  Sequel sequel;
  std::string next_prompt;
  int seen = 0;
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(later, [&](storage::Memory& next) {
    if (memory::IsUsersTurn(next)) {
      if (storage::TurnOf(next.msg_id) == storage::TurnOf(turn.msg_id)) return true;
      sequel.objects = text::Objects(next.content);
      next_prompt = next.msg_id;
      return false;
    }
    if (!text::IsNarration(next.content)) sequel.reply = std::move(next);
    return ++seen < kLongestExchange;
  }));
  if (sequel.objects || next_prompt.empty()) return sequel;
  // A rule in answer to a reply is a correction of it, however politely it is put.
  ASSIGN_OR_RETURN(const std::vector<storage::Memory> taught,
                   storage::MemoriesWithMsgIdFrom(snapshot, turn.agent, next_prompt + "#"));
  for (const storage::Memory& one : taught) {
    if (one.traits.kind == "rule") sequel.rule += one.content + "\n";
  }
  sequel.objects = !sequel.rule.empty();
  return sequel;
}

}  // namespace remora::briefing
