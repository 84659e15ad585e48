#include "index-service/memory/capture/capture.h"

#include <absl/container/flat_hash_set.h>

#include <map>
#include <tuple>

#include "common/hash.h"
#include "common/utf8.h"
#include "index-service/memory/capture/statements.h"
#include "index-service/memory/capture/turn_text.h"
#include "index-service/memory/changes/digests.h"
#include "index-service/memory/changes/eraser.h"
#include "index-service/memory/changes/turn_ids.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/storage/engine.h"
#include "index-service/storage/tables/bookmark_table.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::capture {
namespace {

using storage::Connection;
using storage::LockedAgent;
using storage::Mark;
using storage::Memory;

constexpr size_t kLongestTurn = 256'000;
// A text of this many bytes that is said twice was pasted or generated, like an instruction file.
constexpr size_t kBoilerplateBytes = 500;
constexpr size_t kLargestBookmark = 64 << 10;
constexpr size_t kRowsWorthBulk = 32;

// A turn as it would be stored. It is made before the writer is taken.
struct Prepared {
  std::string id;
  absl::Time time;
  std::string copied_from;
  bool too_long = false;
  std::vector<Memory> pieces;
  std::vector<Memory> candidates;
};

Traits TraitsOf(const text::Statement& statement, absl::Time time) {
  using enum text::Statement::Kind;
  Traits traits{.kind = "fact", .tier = Tier::kCandidate};
  const auto about = [&](std::string_view what) { traits.tags = {fmt::format("{}{}", kAboutTag, what)}; };
  if (statement.kind == kRule || statement.kind == kCorrection) traits.kind = "rule";
  if (statement.kind == kDecision) traits.kind = "decision";
  if (statement.kind == kPreference) about(traits.kind = "preference");
  if (statement.kind == kRole) about("role");
  if (statement.kind == kStack) about("stack");
  if (statement.insisted) traits.confirmed = time;
  return traits;
}

absl::StatusOr<Prepared> Prepare(const memory::Core& core, const memory::Call& call, const Batch& batch,
                                 const Turn& turn) {
  if (turn.key.empty()) return InvalidArgument("a turn has no key");
  ASSIGN_OR_RETURN(const std::optional<absl::Time> said, memory::ReadTime("a turn's time", turn.time));
  Prepared prepared{
      .id = memory::TurnId(turn.key), .time = said.value_or(core.now()), .copied_from = turn.copied_from};
  const std::string text = WithoutOwnText(turn.text);
  prepared.too_long = utf8::Length(text) > kLongestTurn;
  if (prepared.too_long) return prepared;

  Memory row{{.created_at = FormatRowTime(prepared.time), .created = prepared.time}};
  row.timestamp = said ? turn.time : FormatTimestamp(prepared.time);
  row.source = memory::MakeSource(turn.from_user ? "User" : "Agent", batch.host, "");
  row.provenance = {
      .at = prepared.time, .client = call.by.client, .host = batch.host, .conversation = batch.conversation};
  row.source_id = batch.host;
  if (turn.from_user && !turn.pasted) {
    for (text::Statement& statement : text::FindStatements(text)) {
      Memory& candidate = prepared.candidates.emplace_back(row);
      candidate.msg_id = memory::CandidateId(prepared.id, prepared.candidates.size());
      candidate.traits = TraitsOf(statement, prepared.time);
      candidate.content = std::move(statement.text);
    }
  }
  row.traits.tier = Tier::kTurn;
  row.conversation = batch.conversation;
  memory::AddMember(row.metadata, "session_id", batch.conversation);
  for (const std::string_view part :
       SplitIntoPieces(text, static_cast<size_t>(core.settings().max_content_length))) {
    Memory& piece = prepared.pieces.emplace_back(row);
    piece.msg_id = memory::PieceId(prepared.id, prepared.pieces.size());
    piece.content = part;
  }
  return prepared;
}

// Decides which rows are new. It only reads, so a dry run decides the same.
class TurnFilter {
 public:
  TurnFilter(Connection& connection, const Batch& batch)
      : connection_(connection), batch_(batch), marks_(connection, batch.agent) {
    for (const std::string& key : batch.retracted) retracted_.insert(memory::TurnId(key));
  }

  absl::Status Run(std::span<const Prepared> turns) {
    project_ = batch_.project;
    RETURN_IF_ERROR(storage::MemoryTable(connection_)
                        .Walk(memory::TurnsOf(batch_.agent, batch_.conversation), [&](Memory& first) {
                          project_ = std::move(first.project);
                          return false;
                        }));
    ASSIGN_OR_RETURN(const auto conversation_forgotten,
                     marks_.Find(Mark::kForgottenConversation, batch_.conversation));
    ASSIGN_OR_RETURN(const auto project_forgotten, marks_.Find(Mark::kForgottenProject, project_));
    for (const Prepared& turn : turns) {
      ASSIGN_OR_RETURN(const auto erased, marks_.Find(Mark::kForgottenTurn, turn.id));
      if (erased || conversation_forgotten || turn.time <= project_forgotten ||
          retracted_.contains(turn.id)) {
        ++counts.forgotten;
      } else {
        RETURN_IF_ERROR(Take(turn));
      }
    }
    return absl::OkStatus();
  }

  Captured counts;
  std::vector<Memory> rows;

 private:
  absl::Status Take(const Prepared& turn) {
    ASSIGN_OR_RETURN(const std::vector<Memory> stored,
                     storage::MemoriesWithMsgIdFrom(connection_, batch_.agent, turn.id));
    ASSIGN_OR_RETURN(const bool is_copy, IsCopy(turn));
    if (!stored.empty() || is_copy || !seen_.insert(turn.id).second) {
      ++counts.known;
      return absl::OkStatus();
    }
    const size_t before = rows.size();
    for (const Memory& piece : turn.pieces) {
      ASSIGN_OR_RETURN(const bool repeated, IsBoilerplate(piece.content));
      if (!repeated) rows.emplace_back(piece).project = project_;
    }
    if (rows.size() == before) {
      ++(turn.too_long ? counts.too_long : counts.boilerplate);
      return absl::OkStatus();
    }
    ++counts.added;
    for (const Memory& candidate : turn.candidates) {
      ASSIGN_OR_RETURN(const bool repeated, WasSaidBefore(candidate));
      if (repeated) continue;
      rows.emplace_back(candidate).project = project_;
      ++counts.candidates;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> IsCopy(const Prepared& turn) {
    if (turn.copied_from.empty() || turn.pieces.empty()) return false;
    const auto mark = [](const Memory& row) { return StableHash(row.timestamp + row.content); };
    const bool is_loaded = originals_.contains(turn.copied_from);
    absl::flat_hash_set<uint64_t>& marks = originals_[turn.copied_from];
    if (!is_loaded) {
      RETURN_IF_ERROR(storage::MemoryTable(connection_)
                          .Walk(memory::TurnsOf(batch_.agent, turn.copied_from), [&](Memory& row) {
                            marks.insert(mark(row));
                            return true;
                          }));
    }
    return marks.contains(mark(turn.pieces.front()));
  }

  absl::StatusOr<bool> IsBoilerplate(std::string_view text) {
    if (text.size() < kBoilerplateBytes) return false;
    if (!long_texts_.insert(text).second) return true;
    return storage::HasTurnWithText(connection_, batch_.agent, project_, text);
  }

  // Only within this conversation: a repeat in another one counts towards promotion.
  absl::StatusOr<bool> WasSaidBefore(const Memory& candidate) {
    if (!statements_.insert(candidate.content).second) return true;
    ASSIGN_OR_RETURN(const auto twins,
                     storage::MemoryTable(connection_).WithText(batch_.agent, candidate.content));
    return std::ranges::any_of(
        twins, [&](const Memory& twin) { return twin.provenance.conversation == batch_.conversation; });
  }

  Connection& connection_;
  const Batch& batch_;
  storage::MarkTable marks_;
  std::string project_;
  absl::flat_hash_set<std::string> retracted_;
  absl::flat_hash_set<std::string> seen_;
  std::map<std::string, absl::flat_hash_set<uint64_t>> originals_;  // By conversation.
  absl::flat_hash_set<std::string_view> long_texts_;
  absl::flat_hash_set<std::string_view> statements_;
};

absl::Status Retract(memory::Core& core, Connection& connection, const LockedAgent& agent,
                     const Batch& batch) {
  memory::Eraser eraser(core, connection, agent);
  for (const std::string& key : batch.retracted) {
    const std::string id = memory::TurnId(key);
    ASSIGN_OR_RETURN(const std::vector<Memory> rows,
                     storage::MemoriesWithMsgIdFrom(connection, agent.id, id));
    for (const Memory& row : rows) {
      // A fork that undoes a turn which it copied leaves the original's alone.
      if (row.traits.tier == Tier::kTurn && !row.locked && row.conversation == batch.conversation)
        RETURN_IF_ERROR(eraser.Erase(row.ref()));
    }
    if (rows.empty())
      RETURN_IF_ERROR(storage::MarkTable(connection, agent.id).Put(Mark::kForgottenTurn, id, core.now()));
  }
  return eraser.Finish(memory::Eraser::Titles::kKept);
}

struct CaptureReceipt {
  Captured counts;
  int64_t digest_id = 0;  // 0 if there is none.

  auto ReceiptFields() {
    return std::tie(counts.added, counts.known, counts.forgotten, counts.boilerplate, counts.too_long,
                    counts.candidates, digest_id);
  }
};

absl::StatusOr<CaptureReceipt> Write(memory::Core& core, Connection& connection, const Batch& batch,
                                     std::span<const Prepared> turns) {
  ASSIGN_OR_RETURN(const LockedAgent agent, storage::ChangeLog(connection).Lock(batch.agent));
  RETURN_IF_ERROR(Retract(core, connection, agent, batch));
  TurnFilter filter(connection, batch);
  RETURN_IF_ERROR(filter.Run(turns));
  const auto insert = [&] {
    for (Memory& row : filter.rows) {
      RETURN_IF_ERROR(storage::MemoryTable(connection).Insert(agent, row));
      RETURN_IF_ERROR(core.vectorizer().Save(connection, agent, row.ref(), {}).status());
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(filter.rows.size() >= kRowsWorthBulk ? connection.engine().InsertInBulk(connection, insert)
                                                       : insert());
  ASSIGN_OR_RETURN(
      const std::optional<RecordRef> digest,
      memory::RenewDigest(core, connection, agent, batch.conversation, batch.title, batch.files));
  if (!batch.transcript.empty())
    RETURN_IF_ERROR(storage::BookmarkTable(connection).Put(agent, batch.transcript, batch.bookmark));
  return CaptureReceipt{filter.counts, digest ? digest->id : 0};
}

}  // namespace

absl::StatusOr<Captured> Capture(memory::Core& core, const memory::Call& call, const Batch& batch) {
  RETURN_IF_ERROR(memory::RequireAgent(batch.agent));
  RETURN_IF_ERROR(memory::CheckProject(batch.project));
  if (utf8::Trim(batch.conversation).empty() && !batch.turns.empty())
    return InvalidArgument("conversation is blank; turns need to say which they belong to");
  if (batch.bookmark.size() > kLargestBookmark)
    return InvalidArgument("the bookmark has {} bytes; the limit is {}", batch.bookmark.size(),
                           kLargestBookmark);
  std::vector<Prepared> turns;
  for (const Turn& turn : batch.turns) {
    ASSIGN_OR_RETURN(turns.emplace_back(), Prepare(core, call, batch, turn));
  }
  if (batch.dry_run) {
    return core.Read([&](Connection& snapshot) -> absl::StatusOr<Captured> {
      TurnFilter filter(snapshot, batch);
      RETURN_IF_ERROR(filter.Run(turns));
      return filter.counts;
    });
  }
  ASSIGN_OR_RETURN(CaptureReceipt receipt, core.WriteOnce(call, [&](Connection& connection) {
    return Write(core, connection, batch, turns);
  }));
  if (receipt.digest_id != 0) receipt.counts.digest = {RecordKind::kEpisode, receipt.digest_id};
  return receipt.counts;
}

absl::StatusOr<std::optional<std::string>> FindBookmark(memory::Core& core, const std::string& agent,
                                                        std::string_view transcript) {
  return core.Read(
      [&](Connection& snapshot) { return storage::BookmarkTable(snapshot).Find(agent, transcript); });
}

}  // namespace remora::capture
