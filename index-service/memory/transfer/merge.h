#pragma once

#include <string>

#include "index-service/memory/records/agents.h"
#include "index-service/memory/transfer/export.h"
#include "index-service/memory/transfer/import.h"

namespace remora::memory {

struct MergeOptions {
  std::string source;
  std::string target;
  std::string strategy = "skip";
  std::string mode = "copy";  // Or "move".
  bool dry_run = false;
};

struct MergeReport {
  ImportReport copied;
  bool moved = false;  // Otherwise the next two are zero.
  ErasedCounts deleted;
  RecordTotals left;
};

// Imports one agent's records into another, with their vectors, locks and associations, in one transaction.
// The target's profile stays. A move then deletes what was copied, and only that.
absl::StatusOr<MergeReport> Merge(Core& core, const Call& call, const MergeOptions& options);

}  // namespace remora::memory
