#include "index-service/memory/transfer/merge.h"

#include <algorithm>

#include "index-service/memory/changes/eraser.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/status/overview.h"
#include "index-service/memory/transfer/importer.h"
#include "index-service/tasks/task_kinds.h"

#include <set>
#include "index-service/storage/engine.h"
#include "index-service/storage/tables/profile_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Profile;
using storage::Receipt;

constexpr size_t kMoveNumbers = 4;  // How many Move returns.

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
// Returns how many tasks went, and how many memories, episodes and profiles are left.
absl::StatusOr<std::array<int64_t, kMoveNumbers>> Move(Core& core, Connection& connection, Importer& importer,
                                                       const std::string& agent,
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
    RETURN_IF_ERROR(EraseAgent(connection, source));
  }
  ASSIGN_OR_RETURN(const QueueStatus after, CountTasks(core, connection, agent));
  return std::array{before.pending - after.pending, left.memories, left.episodes, left.profiles};
}

}  // namespace

absl::StatusOr<MergeReport> Merge(Core& core, const Call& call, const MergeOptions& options) {
  RETURN_IF_ERROR(Check(options));
  const bool moves = options.mode == "move" && !options.dry_run;
  const auto work = [&](Connection& connection, Importer& importer) -> absl::StatusOr<Receipt> {
    // The source must hold still while it is read. One order of locking spares two merges a deadlock.
    for (const std::string& agent : std::set{options.source, options.target}) {
      if (!options.dry_run) RETURN_IF_ERROR(storage::ChangeLog(connection).Hold(agent).status());
    }
    ASSIGN_OR_RETURN(const std::vector<Profile> winners,
                     storage::ProfileTable(connection).List(options.target));
    ASSIGN_OR_RETURN(const ImportReport copied, importer.Run([&](RecordSink sink) {
      return EmitRecords(connection, {.agent = options.source, .with_vectors = !options.dry_run},
                         [&](TransferRecord record) { return sink(0, std::move(record)); });
    }));
    Receipt receipt = copied.ToReceipt();
    if (!moves) return receipt;
    ASSIGN_OR_RETURN(const auto numbers, Move(core, connection, importer, options.source, winners));
    receipt.numbers.insert(receipt.numbers.end(), numbers.begin(), numbers.end());
    return receipt;
  };
  const ImportOptions import{.target_agent = options.target,
                             .dry_run = options.dry_run,
                             .origin = ImportOptions::Origin::kThisStore};
  ASSIGN_OR_RETURN(const Receipt receipt, WithImporter(core, call, import, work));

  MergeReport report{.copied = ImportReport::FromReceipt(receipt), .moved = moves};
  if (!moves) return report;
  core.indexes().Unload(options.source);
  const size_t first = receipt.numbers.size() - kMoveNumbers;
  report.deleted = {.memories = report.copied.memories.imported,
                    .episodes = report.copied.episodes.imported,
                    .profiles = report.copied.profiles.imported,
                    .pending_tasks = receipt[first]};
  report.left = {receipt[first + 1], receipt[first + 2], receipt[first + 3]};
  return report;
}

}  // namespace remora::memory
