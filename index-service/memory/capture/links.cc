#include "index-service/memory/capture/links.h"

#include <algorithm>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"

namespace remora::capture {
namespace {

constexpr size_t kMostSources = 16;
constexpr size_t kMostLinkedByWords = 32;

// A turn of the exchange; the latest of the conversation, if the batch has only the exchange's calls.
absl::StatusOr<std::string> TurnIn(storage::Connection& connection, const Batch& batch,
                                   std::span<Arrival> exchange) {
  for (const Arrival& arrival : exchange) {
    if (!arrival.is_call() && arrival.fate != Arrival::Fate::kForgotten) return arrival.id;
  }
  storage::RecordFilter earlier = memory::TurnsOf(batch.agent, batch.conversation);
  earlier.order = storage::RecordFilter::Order::kNewestFirst;
  earlier.older_than = {exchange.front().time, INT64_MAX};
  std::string id;
  if (exchange.front().is_prompt()) return id;
  RETURN_IF_ERROR(storage::MemoryTable(connection).Walk(earlier, [&](const storage::Memory& turn) {
    id = storage::TurnOf(turn.msg_id);
    return false;
  }));
  return id;
}

// The shim may have named another conversation, as after /clear, and a source may have been guessed from
// that.
absl::Status LinkCall(storage::Connection& connection, const storage::LockedAgent& agent, const Batch& batch,
                      const std::string& project, const Arrival& call, const std::string& turn) {
  const std::string text = memory::Sanitise(call.text);
  const auto wrote = [&](absl::Time written) {
    return absl::AbsDuration(written - call.time) < memory::kSaidAfter;
  };
  ASSIGN_OR_RETURN(std::vector<storage::Memory> memories,
                   storage::MemoryTable(connection).WithText(agent.id, text));
  for (storage::Memory& memory : memories) {
    const bool is_author = wrote(memory::WrittenAt(memory)) && memory.traits.tier == Tier::kCurated;
    if (memory.traits.tier != Tier::kCurated || std::ranges::count(memory.sources, turn) > 0 ||
        !(is_author || memory.project.empty() || memory.project == project)) {
      continue;
    }
    if (is_author && !memory.traits.confirmed && memory.provenance.conversation != batch.conversation) {
      memory.provenance.conversation = batch.conversation;
      if (!memory.sources.empty()) memory.sources.pop_back();
    }
    if (!turn.empty() && memory.sources.size() < kMostSources) memory.sources.push_back(turn);
    RETURN_IF_ERROR(storage::MemoryTable(connection).Overwrite(agent, memory));
  }
  ASSIGN_OR_RETURN(std::vector<storage::Episode> episodes,
                   storage::EpisodeTable(connection).WithText(agent.id, text));
  for (storage::Episode& episode : episodes) {
    if (wrote(episode.created) && std::exchange(episode.written_in, batch.conversation) != batch.conversation)
      RETURN_IF_ERROR(storage::EpisodeTable(connection).Overwrite(agent, episode));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LinkToSources(storage::Connection& connection, const storage::LockedAgent& agent,
                           const Batch& batch, const std::string& project, std::span<Arrival> arrivals) {
  for (const std::span<Arrival> exchange : Exchanges(arrivals)) {
    for (const Arrival& call : exchange) {
      if (call.turn->role != Turn::Role::kStore) continue;
      ASSIGN_OR_RETURN(const std::string turn, TurnIn(connection, batch, exchange));
      RETURN_IF_ERROR(LinkCall(connection, agent, batch, project, call, turn));
    }
  }
  const auto first = std::ranges::find_if(arrivals, &Arrival::is_new_turn);
  if (first == arrivals.end()) return absl::OkStatus();
  std::vector<storage::Memory> unlinked;
  size_t seen = 0;
  RETURN_IF_ERROR(storage::MemoryTable(connection)
                      .Walk({.agent = agent.id,
                             .project = project,
                             .order = storage::RecordFilter::Order::kNewestFirst,
                             .older_than = storage::Cursor{arrivals.back().time + memory::kSaidBefore},
                             .newer_than = storage::Cursor{first->time - memory::kSaidAfter},
                             .tier = Tier::kCurated},
                            [&](storage::Memory& memory) {
                              if (memory.sources.empty()) unlinked.push_back(std::move(memory));
                              return ++seen < kMostLinkedByWords;
                            }));
  for (storage::Memory& memory : unlinked)
    RETURN_IF_ERROR(memory::FindSource(connection, agent, std::move(memory)));
  return absl::OkStatus();
}

}  // namespace remora::capture
