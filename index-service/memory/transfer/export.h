#pragma once

#include <string>
#include <tuple>

#include "index-service/memory/core/core.h"
#include "index-service/memory/transfer/transfer_record.h"

namespace remora::memory {

struct ExportOptions {
  std::string agent;  // Empty: every agent.
  bool with_vectors = false;
};

using Emit = absl::FunctionRef<absl::Status(TransferRecord)>;

// Emits one snapshot, a record at a time: the header, then what EmitRecords does.
// Writers are not held up, however slowly `emit` goes. Its failure ends the export.
absl::Status Export(Core& core, const ExportOptions& options, Emit emit);

// Aliases and tombstones, memories and episodes by id, profiles, then entities, mentions and relations.
absl::Status EmitRecords(storage::Connection& connection, const ExportOptions& options, Emit emit);

struct RecordTotals {
  int64_t memories = 0;
  int64_t episodes = 0;
  int64_t profiles = 0;

  auto ReceiptFields() { return std::tie(memories, episodes, profiles); }
};

// Of one agent, or of all if `agent` is empty.
absl::StatusOr<RecordTotals> TotalRecords(storage::Connection& connection, const std::string& agent);

}  // namespace remora::memory
