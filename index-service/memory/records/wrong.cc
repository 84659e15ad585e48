#include "index-service/memory/records/wrong.h"

#include <tuple>

#include "index-service/memory/changes/supersede.h"
#include "index-service/memory/changes/undo.h"
#include "index-service/memory/changes/wrong_episodes.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/core/previews.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/storage/turn_ids.h"

namespace remora::memory {
namespace {

struct WrongReceipt {
  int64_t run = 0;
  std::vector<std::string> refs;

  auto ReceiptFields() { return std::tie(run, refs); }
};

// `memory`, and the rows through which its words would still be injected.
absl::StatusOr<std::vector<storage::Memory>> WithSameWords(storage::Connection& connection,
                                                           const storage::Memory& memory) {
  const bool is_turn = memory.traits.tier == Tier::kTurn;
  const std::string_view turn = storage::TurnOf(memory.msg_id);
  std::vector<storage::Memory> rows;
  if (!is_turn) {
    ASSIGN_OR_RETURN(rows, storage::MemoryTable(connection).WithText(memory.agent, memory.content));
  } else if (!turn.empty()) {
    ASSIGN_OR_RETURN(rows, storage::MemoriesWithMsgIdFrom(connection, memory.agent, turn));
  }
  std::erase_if(rows, [&](const storage::Memory& row) {
    return row.id == memory.id || row.traits.validity.superseded ||
           (is_turn ? row.traits.tier == Tier::kCurated : !Covers(memory, row));
  });
  rows.insert(rows.begin(), memory);
  return rows;
}

class WrongMarker {
 public:
  WrongMarker(Core& core, storage::Connection& connection, const storage::LockedAgent& agent, int64_t run)
      : connection_(connection),
        agent_(agent),
        run_(run),
        now_(core.now()),
        reviser_(core, connection, agent, run) {}

  absl::StatusOr<WrongReceipt> MarkAll(std::span<const std::string> refs) && {
    for (const std::string& text : refs) {
      const std::optional<RecordRef> ref = RecordRef::Parse(text);
      if (!ref) return InvalidArgument("{} is no ref; they look like mem:12 and ep:3", Glimpse(text, 40));
      RETURN_IF_ERROR(ref->kind == RecordKind::kMemory ? Retire(ref->id) : MarkEpisode(ref->id));
    }
    return WrongReceipt{marked_.empty() ? 0 : run_, std::move(marked_)};
  }

 private:
  absl::Status Retire(int64_t id) {
    ASSIGN_OR_RETURN(const auto named, FindOwned<storage::Memory>(connection_, {agent_.id, id}));
    ASSIGN_OR_RETURN(std::vector<storage::Memory> rows, WithSameWords(connection_, named));
    for (storage::Memory& row : rows) {
      if (row.traits.validity.retired) continue;
      RETURN_IF_ERROR(RequireNoGuard(row));
      if (row.locked) {
        return FailedPrecondition(
            R"({} is locked, so nothing was marked; `remora call unlock_memory '{{"memory_id": {}}}'` unlocks it)",
            row.ref().ToString(), row.id);
      }
      RETURN_IF_ERROR(CancelHandover(connection_, row, now_,
                                     [this](const storage::Memory& old) { return reviser_.Rewrite(old); }));
      row.traits.validity.retired = now_;
      RETURN_IF_ERROR(reviser_.Rewrite(row));
      marked_.push_back(row.ref().ToString());
      RETURN_IF_ERROR(RestoreReversed(row));
      RETURN_IF_ERROR(RejectReplaced(row));
    }
    return absl::OkStatus();
  }

  // What upkeep ended on the strength of `wrong` holds again.
  absl::Status RestoreReversed(const storage::Memory& wrong) {
    ASSIGN_OR_RETURN(std::vector<storage::Memory> earlier,
                     storage::PredecessorsOf(connection_, agent_.id, wrong.id));
    for (storage::Memory& old : earlier) {
      ASSIGN_OR_RETURN(
          const auto reversed,
          storage::MarkTable(connection_, agent_.id).Find(storage::Mark::kReversed, old.ref().ToString()));
      if (!reversed || old.locked) continue;
      old.traits.validity.superseded.reset();
      old.traits.validity.successor = 0;
      RETURN_IF_ERROR(reviser_.Rewrite(old));
    }
    return absl::OkStatus();
  }

  // The sentence that it replaced then counts as retired by the user, and is not learnt again.
  absl::Status RejectReplaced(const storage::Memory& wrong) {
    if (!storage::TurnOf(wrong.msg_id).empty()) return absl::OkStatus();
    for (const std::string& turn : wrong.sources) {
      ASSIGN_OR_RETURN(std::vector<storage::Memory> said,
                       storage::MemoriesWithMsgIdFrom(connection_, agent_.id, turn + "#"));
      for (storage::Memory& candidate : said) {
        if (candidate.traits.tier != Tier::kCandidate || !candidate.traits.validity.retired ||
            candidate.locked)
          continue;
        candidate.traits.validity.retired = now_;
        RETURN_IF_ERROR(reviser_.Rewrite(candidate));
      }
    }
    return absl::OkStatus();
  }

  absl::Status MarkEpisode(int64_t id) {
    ASSIGN_OR_RETURN(const auto episode, FindOwned<storage::Episode>(connection_, {agent_.id, id}));
    ASSIGN_OR_RETURN(const bool is_marked, IsMarkedWrong(connection_, episode));
    if (is_marked) return absl::OkStatus();
    marked_.push_back(episode.ref().ToString());
    return MarkEpisodeWrong(connection_, agent_, run_, episode, now_);
  }

  storage::Connection& connection_;
  const storage::LockedAgent agent_;
  const int64_t run_;
  const absl::Time now_;
  Reviser reviser_;
  std::vector<std::string> marked_;
};

MarkedWrong::Row WrongRow(const storage::Memory& memory) {
  const Tier tier = memory.traits.tier;
  return {memory.ref(), tier == Tier::kCurated ? "memory" : NameOf(tier), Glimpse(memory.content)};
}

MarkedWrong::Row WrongRow(const storage::Episode& episode) {
  return {episode.ref(), episode.is_digest() ? "digest" : "episode", Glimpse(episode.summary)};
}

}  // namespace

absl::StatusOr<MarkedWrong> MarkWrong(Core& core, const Call& call, const std::string& agent,
                                      std::span<const std::string> refs) {
  RETURN_IF_ERROR(RequireAgent(agent));
  if (refs.empty()) return InvalidArgument("refs is empty");
  const auto mark = [&](storage::Connection& connection) -> absl::StatusOr<WrongReceipt> {
    ASSIGN_OR_RETURN(const storage::LockedAgent owner, storage::ChangeLog(connection).Lock(agent));
    ASSIGN_OR_RETURN(const int64_t run, storage::UndoTable(connection).AddRun("wrong", core.now()));
    return WrongMarker(core, connection, owner, run).MarkAll(refs);
  };
  ASSIGN_OR_RETURN(const WrongReceipt receipt, core.WriteOnce(call, mark));
  return core.Read([&](storage::Connection& snapshot) -> absl::StatusOr<MarkedWrong> {
    MarkedWrong marked{.run = receipt.run};
    for (const std::string& ref : receipt.refs) {
      ASSIGN_OR_RETURN(auto row, WithRecord(snapshot, agent, RecordRef::Parse(ref).value_or(RecordRef()),
                                            [](const auto& record) { return WrongRow(record); }));
      if (row) marked.rows.push_back(*std::move(row));
    }
    return marked;
  });
}

}  // namespace remora::memory
