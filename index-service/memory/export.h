#pragma once

#include <string>

#include "index-service/memory/core.h"
#include "index-service/memory/transfer_record.h"

namespace remora::memory {

struct ExportOptions {
  std::string agent;  // Empty: every agent.
  bool with_vectors = false;
};

// Emits one snapshot, a record at a time: the header, memories and episodes by id, then profiles.
// Writers are not held up, however slowly `emit` goes. Its failure ends the export.
absl::Status Export(Core& core, const ExportOptions& options,
                    absl::FunctionRef<absl::Status(TransferRecord)> emit);

}  // namespace remora::memory
