#pragma once

#include <string>
#include <vector>

#include "index-service/memory/core.h"
#include "index-service/memory/transfer_record.h"

namespace remora::memory {

struct ImportOptions {
  std::string target_agent;  // Unless empty, replaces every record's agent.
  bool dry_run = false;
};

struct ImportReport {
  struct Tally {
    int64_t imported = 0;
    int64_t skipped = 0;
  };
  Tally memories;
  Tally episodes;
  bool profile_updated = false;
  std::vector<std::string> problems;  // One per line that was passed over or changed; the first hundred.
};

// Feeds every record to its argument, with its line number, and stops at the first failure. It runs while
// the writer is held, so it must not wait for a client.
using RecordSink = absl::FunctionRef<absl::Status(int64_t line, TransferRecord)>;
using RecordSource = absl::FunctionRef<absl::Status(RecordSink)>;

// Adds the records that the store lacks, under new ids, in one transaction. A duplicate is a record in
// exactly the same project and channel. Text over the usual limits is kept whole: it was stored once already.
// DataLoss: the header's counts differ from the records; nothing was imported.
absl::StatusOr<ImportReport> Import(Core& core, const Call& call, const ImportOptions& options,
                                    RecordSource source);

}  // namespace remora::memory
