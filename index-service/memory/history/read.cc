#include "index-service/memory/history/read.h"

#include <absl/strings/str_join.h>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/sources.h"
#include "index-service/memory/history/page_cursor.h"
#include "index-service/storage/tables/conversation_ids.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/retired_captures.h"
#include "index-service/storage/turn_ids.h"

namespace remora::history {
namespace {

using storage::Connection;
using storage::Memory;

// Shorter starts are too often words or numbers, such as "cafe" and "2026".
constexpr size_t kShortestIdStart = 6;
constexpr int64_t kIdsNamed = 4;
constexpr size_t kPageBytes = 1 << 20;

absl::StatusOr<std::optional<storage::Episode>> DigestOrOutline(Connection& snapshot,
                                                                const std::string& agent,
                                                                const std::string& conversation) {
  if (conversation.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(std::optional<storage::Episode> digest,
                   storage::FindDigest(snapshot, agent, conversation));
  if (digest) return digest;
  storage::RecordFilter turns = memory::TurnsOf(agent, conversation);
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(turns, [&](const Memory& first) {
    digest.emplace();
    digest->agent = agent;
    digest->project = first.project;
    digest->conversation = conversation;
    digest->host = first.source_id;
    digest->start_time = first.timestamp;
    return false;
  }));
  if (!digest) return digest;
  turns.order = storage::RecordFilter::Order::kNewestFirst;
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(turns, [&](const Memory& last) {
    digest->end_time = last.timestamp;
    return false;
  }));
  return digest;
}

// The conversation that `ref` is from, if any. Sets `before` if its place there is known too.
absl::StatusOr<std::string> ConversationOfRef(Connection& snapshot, const std::string& agent, RecordRef ref,
                                              std::optional<storage::Cursor>& before) {
  absl::Status unknown = NotFound("there is no {} of agent {}", ref.ToString(), agent);
  if (ref.kind == RecordKind::kEpisode) {
    ASSIGN_OR_RETURN(const auto episode, storage::EpisodeTable(snapshot).Find(agent, ref.id));
    if (!episode) return unknown;
    return episode->is_digest() ? episode->conversation : episode->written_in;
  }
  ASSIGN_OR_RETURN(std::optional<Memory> row, storage::MemoryTable(snapshot).Find(agent, ref.id));
  if (!row) return unknown;
  if (row->traits.tier != Tier::kTurn) {
    const std::string source(row->sources.empty() ? storage::TurnOf(row->msg_id) : row->sources.front());
    if (source.empty()) return row->provenance.conversation;
    ASSIGN_OR_RETURN(const std::vector<Memory> exchange, memory::ExchangeOf(snapshot, agent, source));
    if (exchange.empty()) return row->provenance.conversation;
    row = exchange.front();
  }
  before = {.created = row->created, .id = row->id - 1};
  return row->conversation;
}

}  // namespace

absl::StatusOr<Named> Find(Connection& snapshot, const std::string& agent, const std::string& name) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  Named named;
  std::string conversation = name;
  const std::optional<RecordRef> ref = RecordRef::Parse(name);
  if (ref) {
    ASSIGN_OR_RETURN(conversation, ConversationOfRef(snapshot, agent, *ref, named.before));
  }
  ASSIGN_OR_RETURN(std::optional<storage::Episode> digest, DigestOrOutline(snapshot, agent, conversation));
  if (!digest && ref) return NotFound("{} is not from a captured conversation", ref->ToString());
  if (!digest && name.size() >= kShortestIdStart) {
    ASSIGN_OR_RETURN(const std::vector<std::string> ids,
                     storage::ConversationsStartingWith(snapshot, agent, name, kIdsNamed));
    if (ids.size() > 1)
      return InvalidArgument("several conversations' ids start so, such as {}", absl::StrJoin(ids, ", "));
    ASSIGN_OR_RETURN(digest, DigestOrOutline(snapshot, agent, ids.empty() ? "" : ids.front()));
  }
  if (!digest) {
    return NotFound(
        "there is no such conversation; give a ref such as ep:3, its id, or at least {} characters of that",
        kShortestIdStart);
  }
  named.digest = *std::move(digest);
  return named;
}

std::string_view SpeakerOf(const Memory& row) {
  if (row.voice == storage::Voice::kScripted) return "script";
  return row.voice <= storage::Voice::kTyped ? "user"
                                             : storage::kVoiceNames.at(static_cast<size_t>(row.voice));
}

absl::StatusOr<bool> IsOutdated(memory::Core& core, Connection& snapshot, const Memory& row) {
  if (row.traits.validity.retired) return true;
  ASSIGN_OR_RETURN(const bool is_wrong, storage::RepeatsRetiredTurn(snapshot, row));
  if (is_wrong) return true;
  ASSIGN_OR_RETURN(const auto former, core.former_texts().Of(snapshot, row.agent));
  if (former->empty()) return false;
  ASSIGN_OR_RETURN(const auto outdated,
                   former->Check(snapshot, text::Prose(row.content), row.project, row.created, core.now()));
  return outdated.has_value();
}

absl::StatusOr<Reading> Read(memory::Core& core, const std::string& agent, const std::string& name,
                             size_t limit, const std::string& cursor) {
  return core.Read([&](Connection& snapshot) -> absl::StatusOr<Reading> {
    ASSIGN_OR_RETURN(Named named, Find(snapshot, agent, name));
    Reading reading{.digest = std::move(named.digest)};
    storage::RecordFilter rows = memory::RowsOf(agent, reading.digest.conversation);
    ASSIGN_OR_RETURN(rows.newer_than, ReadCursor(cursor));
    size_t bytes = 0;
    RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(rows, [&](Memory& row) {
      if (!reading.rows.empty() && (reading.rows.size() >= limit || bytes >= kPageBytes)) {
        reading.next_cursor = CursorAfter(reading.rows.back().row);
        return false;
      }
      bytes += row.content.size();
      const std::string_view turn = storage::TurnOf(row.msg_id);
      const bool continues = !storage::IsWork(row.voice) && !turn.empty() && turn != row.msg_id;
      reading.rows.push_back({.row = std::move(row), .continues = continues});
      return true;
    }));
    for (Said& said : reading.rows) {
      ASSIGN_OR_RETURN(said.outdated, IsOutdated(core, snapshot, said.row));
    }
    return reading;
  });
}

}  // namespace remora::history
