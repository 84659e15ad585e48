// Copies of the whole store, taken and put back while it serves.
#pragma once

#include <filesystem>
#include <tuple>

#include "index-service/memory/transfer/export.h"
#include "index-service/storage/sqlite/copies.h"

namespace remora::memory {

// Fills `backup` from one snapshot, and says what it holds.
absl::StatusOr<RecordTotals> BackUp(Core& core, const storage::StagedDatabase& backup);

struct RestoreReport {
  RecordTotals totals;
  std::filesystem::path previous;  // A backup of what was replaced.
  int64_t kept_erased = 0;         // Records of the backup that have been erased or shortened since.

  auto ReceiptFields() { return std::tie(totals, previous, kept_erased); }
};

// Replaces everything in one transaction: a reader sees the old store or the new. No id is handed out again.
// What has been erased since stays so, unless `with_erased`.
// InvalidArgument: `backup` is damaged, newer than this program, or no backup; nothing was changed.
absl::StatusOr<RestoreReport> Restore(Core& core, const Call& call, const storage::StagedDatabase& backup,
                                      bool with_erased = false);

}  // namespace remora::memory
