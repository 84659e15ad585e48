#include "index-service/memory/core/sources.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <span>

#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/own_words.h"
#include "index-service/text/prose.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Memory;
using storage::MemoryTable;
using Order = storage::RecordFilter::Order;

constexpr size_t kMostRowsEachWay = 200;

// The turn of the memory's own conversation that it was written after, if that conversation went on.
const Memory* TurnUnderWay(const Memory& memory, std::span<const Memory> turns) {
  const Memory* before = nullptr;
  for (const Memory& turn : turns) {
    if (turn.conversation != memory.provenance.conversation) continue;
    if (turn.created > WrittenAt(memory)) return IsUsersTurn(turn) ? nullptr : before;
    before = &turn;
  }
  return nullptr;
}

// A shim that is not told its conversation goes by the id of its connection.
bool IsUnnamedShim(const Provenance& by) {
  constexpr size_t kConnectionIdSize = 29;
  return by.host != "cli" && by.host != "dashboard" && by.conversation.size() == kConnectionIdSize &&
         std::ranges::all_of(by.conversation, absl::ascii_isxdigit);
}

// For the memory, and for the summaries that the same shim archived about then.
absl::Status NameConversation(Connection& connection, const storage::LockedAgent& agent, Memory& memory,
                              const std::string& conversation) {
  const std::string shim = std::exchange(memory.provenance.conversation, conversation);
  std::vector<storage::Episode> archived;
  RETURN_IF_ERROR(storage::EpisodeTable(connection)
                      .Walk({.agent = agent.id,
                             .older_than = storage::Cursor{WrittenAt(memory) + kSaidBefore},
                             .newer_than = storage::Cursor{WrittenAt(memory) - kSaidAfter}},
                            [&](storage::Episode& episode) {
                              if (episode.written_in == shim) archived.push_back(std::move(episode));
                              return true;
                            }));
  for (storage::Episode& episode : archived) {
    episode.written_in = conversation;
    RETURN_IF_ERROR(storage::EpisodeTable(connection).Overwrite(agent, episode));
  }
  return absl::OkStatus();
}

absl::Status TraceOlderRow(Connection& connection, const storage::LockedAgent& agent, Memory row,
                           absl::Time now) {
  MemoryTable memories(connection);
  if (row.traits.tier == Tier::kCurated)
    return row.sources.empty() ? FindSource(connection, agent, std::move(row)) : absl::OkStatus();
  const std::string own = text::OwnWords(row.content);
  if (row.voice != storage::Voice::kTyped || own.size() == row.content.size()) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::vector<Memory> derived,
                   storage::MemoriesWithMsgIdFrom(connection, agent.id, row.msg_id + "#"));
  for (Memory& candidate : derived) {
    if (candidate.traits.tier != Tier::kCandidate || own.find(candidate.content) != std::string::npos)
      continue;
    candidate.traits.validity.retired = candidate.traits.validity.retired.value_or(now);
    RETURN_IF_ERROR(memories.Replace(agent, candidate));
  }
  row.voice = storage::Voice::kPasted;
  return memories.Overwrite(agent, row);
}

}  // namespace

storage::RecordFilter TurnsOf(const std::string& agent, const std::string& conversation) {
  storage::RecordFilter turns = RowsOf(agent, conversation);
  turns.work = false;
  return turns;
}

storage::RecordFilter RowsOf(const std::string& agent, const std::string& conversation) {
  return {.agent = agent, .order = Order::kOldestFirst, .tier = Tier::kTurn, .conversation = conversation};
}

absl::StatusOr<std::vector<Memory>> RowsAround(Connection& connection, const std::string& agent,
                                               const std::string& project, Tier tier, absl::Time time) {
  std::vector<Memory> rows;
  const auto add = [&](Order order, absl::Time from, absl::Time until) {
    size_t seen = 0;
    return MemoryTable(connection)
        .Walk({.agent = agent,
               .project = project.empty() ? std::nullopt : std::optional(project),
               .order = order,
               .older_than = storage::Cursor{until, INT64_MAX},
               .newer_than = storage::Cursor{from, INT64_MAX},
               .tier = tier},
              [&](Memory& row) {
                rows.push_back(std::move(row));
                return ++seen < kMostRowsEachWay;
              });
  };
  RETURN_IF_ERROR(add(Order::kNewestFirst, time - kSaidBefore, time));
  std::ranges::reverse(rows);
  RETURN_IF_ERROR(add(Order::kOldestFirst, time, time + kSaidAfter));
  return rows;
}

absl::StatusOr<std::vector<Memory>> ExchangeOf(Connection& connection, const std::string& agent,
                                               std::string_view turn_id) {
  ASSIGN_OR_RETURN(std::vector<Memory> turns, storage::MemoriesWithMsgIdFrom(connection, agent, turn_id));
  std::erase_if(turns, [](const Memory& row) { return row.traits.tier != Tier::kTurn; });
  if (turns.empty()) return turns;
  storage::RecordFilter earlier = RowsOf(agent, turns.front().conversation);
  storage::RecordFilter later = earlier;
  later.newer_than = {turns.back().created, turns.back().id};
  earlier.older_than = {turns.front().created, turns.front().id};
  earlier.order = Order::kNewestFirst;
  RETURN_IF_ERROR(MemoryTable(connection).Walk(earlier, [&](Memory& turn) {
    if (IsUsersTurn(turns.front()) && storage::TurnOf(turn.msg_id) != storage::TurnOf(turns.front().msg_id))
      return false;
    turns.insert(turns.begin(), std::move(turn));
    return true;
  }));
  RETURN_IF_ERROR(MemoryTable(connection).Walk(later, [&](Memory& turn) {
    if (IsUsersTurn(turn)) return false;
    turns.push_back(std::move(turn));
    return true;
  }));
  return turns;
}

absl::StatusOr<std::vector<Memory>> ExchangeBefore(Connection& connection, const Memory& prompt) {
  storage::RecordFilter earlier = TurnsOf(prompt.agent, prompt.conversation);
  earlier.older_than = {prompt.created, prompt.id};
  earlier.order = Order::kNewestFirst;
  std::string id;
  RETURN_IF_ERROR(MemoryTable(connection).Walk(earlier, [&](const Memory& turn) {
    id = storage::TurnOf(turn.msg_id);
    return false;
  }));
  return id.empty() ? std::vector<Memory>() : ExchangeOf(connection, prompt.agent, id);
}

bool Says(std::string_view text, const text::MemoryMatcher& matcher, text::Closeness closeness) {
  const text::Prose prose(text);
  return std::ranges::any_of(prose.sentences(), [&](std::string_view sentence) {
    return matcher.IsSaidBy(text::SentenceTerms(sentence), closeness);
  });
}

absl::Status FindSource(Connection& connection, const storage::LockedAgent& agent, Memory memory) {
  const absl::Time written = WrittenAt(memory);
  ASSIGN_OR_RETURN(std::vector<Memory> turns,
                   RowsAround(connection, agent.id, memory.project, Tier::kTurn, written));
  if (turns.empty()) return absl::OkStatus();
  const Memory* const under_way = TurnUnderWay(memory, turns);
  std::optional<Memory> source = under_way != nullptr ? std::optional(*under_way) : std::nullopt;

  text::MemoryMatcher matcher;
  matcher.Add(memory.content);
  std::ranges::stable_sort(turns, {}, [&](const Memory& turn) {
    return std::pair(turn.conversation != memory.provenance.conversation,
                     absl::AbsDuration(turn.created - written));
  });
  const auto said = std::ranges::find_if(
      turns, [&](const Memory& turn) { return Says(turn.content, matcher, text::Closeness::kNear); });
  if (said != turns.end()) source = *said;
  if (!source || storage::TurnOf(source->msg_id).empty()) return absl::OkStatus();
  memory.sources.emplace_back(storage::TurnOf(source->msg_id));
  if (IsUnnamedShim(memory.provenance))
    RETURN_IF_ERROR(NameConversation(connection, agent, memory, source->conversation));
  return MemoryTable(connection).Overwrite(agent, memory);
}

absl::Status TraceOlderRows(Core& core, const std::string& agent) {
  for (const auto& [tier, rows_per_write] : {std::pair(Tier::kCurated, 32), std::pair(Tier::kTurn, 512)}) {
    storage::RecordFilter rest{.agent = agent, .order = Order::kOldestFirst, .tier = tier};
    for (bool more = true; more;) {
      if (core.runner().stopping()) return Cancelled("the service is stopping");
      RETURN_IF_ERROR(core.Write([&, limit = rows_per_write](Connection& connection) -> absl::Status {
        ASSIGN_OR_RETURN(const auto locked, storage::ChangeLog(connection).LockIfPresent(agent));
        std::vector<Memory> rows;
        RETURN_IF_ERROR(MemoryTable(connection).Walk(rest, [&](Memory& row) {
          rest.newer_than = {row.created, row.id};
          rows.push_back(std::move(row));
          return std::ssize(rows) < limit;
        }));
        more = locked && std::ssize(rows) == limit;
        for (Memory& row : rows) {
          if (locked) RETURN_IF_ERROR(TraceOlderRow(connection, *locked, std::move(row), core.now()));
        }
        return absl::OkStatus();
      }));
    }
  }
  return absl::OkStatus();
}

}  // namespace remora::memory
