#include "index-service/memory/transfer/merge.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "index-service/memory/changes/removal.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/status/overview.h"
#include "index-service/memory/transfer/importer.h"
#include "index-service/tasks/task_kinds.h"

#include "index-service/storage/engine.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/tombstone_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Profile;

// What a move did to the source agent.
struct Moved {
  int64_t cancelled_tasks = 0;
  RecordTotals left;

  auto ReceiptFields() { return std::tie(cancelled_tasks, left); }
};

struct MergeReceipt {
  ImportReport copied;
  std::optional<Moved> moved;

  auto ReceiptFields() { return std::tie(copied, moved); }
};

absl::Status Check(const MergeOptions& options) {
  RETURN_IF_ERROR(Annotate(RequireAgent(options.source), "source_agent_id"));
  RETURN_IF_ERROR(Annotate(RequireAgent(options.target), "target_agent_id"));
  if (options.source == options.target)
    return InvalidArgument("source_agent_id and target_agent_id must differ");
  if (options.strategy != "skip") return InvalidArgument("strategy must be skip");
  if (options.mode != "copy" && options.mode != "move") return InvalidArgument("mode must be copy or move");
  return absl::OkStatus();
}

// Deletes from `agent` what was copied. `winners` are the profiles that the target had before.
absl::StatusOr<Moved> Move(Core& core, Connection& connection, Importer& importer, const std::string& agent,
                           const std::vector<Profile>& winners) {
  storage::ChangeLog log(connection);
  ASSIGN_OR_RETURN(const storage::LockedAgent source, log.Lock(agent));
  ASSIGN_OR_RETURN(const QueueStatus before, CountTasks(core, connection, agent));
  RETURN_IF_ERROR(connection.engine().DeleteInBulk(connection, agent, [&] {
    return importer.ForEachCopied(
        [&](RecordRef record) { return EraseRecord(connection, source, record, core.now()); });
  }));

  storage::ProfileTable profiles(connection);
  ASSIGN_OR_RETURN(const std::vector<Profile> own, profiles.List(agent));
  RETURN_IF_ERROR(profiles.DeleteAll(source).status());
  for (const Profile& profile : own) {
    if (std::ranges::find(winners, profile.user, &Profile::user) != winners.end())
      RETURN_IF_ERROR(profiles.Put(source, profile));
  }

  ASSIGN_OR_RETURN(const RecordTotals left, TotalRecords(connection, agent));
  if (left.memories + left.episodes + left.profiles == 0) {
    RETURN_IF_ERROR(QueueScrub(connection, core.now()));
    RETURN_IF_ERROR(storage::TombstoneTable(connection, source.id).DeleteAll());
    RETURN_IF_ERROR(EraseAgent(connection, source));
  }
  ASSIGN_OR_RETURN(const QueueStatus after, CountTasks(core, connection, agent));
  return Moved{before.pending - after.pending, left};
}

}  // namespace

absl::StatusOr<MergeReport> Merge(Core& core, const Call& call, const MergeOptions& options) {
  RETURN_IF_ERROR(Check(options));
  const bool moves = options.mode == "move" && !options.dry_run;
  const auto work = [&](Connection& connection, Importer& importer) -> absl::StatusOr<MergeReceipt> {
    // The source must not change while it is read. Lock in sorted order, so that two merges cannot deadlock.
    for (const std::string& agent : std::set{options.source, options.target}) {
      if (!options.dry_run) RETURN_IF_ERROR(storage::ChangeLog(connection).Hold(agent).status());
    }
    ASSIGN_OR_RETURN(const std::vector<Profile> winners,
                     storage::ProfileTable(connection).List(options.target));
    if (options.mode == "move") RETURN_IF_ERROR(RequireNoGuards(connection, options.source));
    MergeReceipt receipt;
    ASSIGN_OR_RETURN(receipt.copied, importer.Run([&](RecordSink sink) {
      return EmitRecords(connection, {.agent = options.source, .with_vectors = !options.dry_run},
                         [&](TransferRecord record) { return sink(0, std::move(record)); });
    }));
    if (!moves) return receipt;
    ASSIGN_OR_RETURN(receipt.moved, Move(core, connection, importer, options.source, winners));
    return receipt;
  };
  const ImportOptions import{
      .target_agent = options.target, .dry_run = options.dry_run, .policy = kFromThisStore};
  ASSIGN_OR_RETURN(MergeReceipt receipt, WithImporter<MergeReceipt>(core, call, import, work));

  MergeReport report{.copied = std::move(receipt.copied), .moved = moves};
  if (!moves) return report;
  core.indexes().Unload(options.source);
  const Moved moved = receipt.moved.value_or(Moved());
  report.deleted = {.memories = report.copied.memories.imported,
                    .episodes = report.copied.episodes.imported,
                    .profiles = report.copied.profiles.imported,
                    .pending_tasks = moved.cancelled_tasks};
  report.left = moved.left;
  return report;
}

}  // namespace remora::memory
