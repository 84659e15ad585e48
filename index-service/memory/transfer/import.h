#pragma once

#include <functional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/memory/transfer/transfer_record.h"

namespace remora::memory {

struct ImportOptions {
  enum class Origin : uint8_t {
    kExport,
    kDatabase,   // Its rows were all stored once, so each one that does not arrive is reported.
    kThisStore,  // Text and vectors are taken as they are, and a stored profile always stays.
  };

  std::string target_agent;  // Unless empty, replaces every record's agent.
  bool dry_run = false;
  Origin origin = Origin::kExport;
  std::function<absl::Status(storage::Connection&)> before_commit;  // Optional. Not called in a dry run.
};

struct ImportReport {
  struct Tally {
    int64_t imported = 0;
    int64_t skipped = 0;
    int64_t future = 0;  // Of the imported: dated ahead of the clock.
  };
  Tally memories;
  Tally episodes;
  Tally profiles;
  // These count what the store now holds, whether or not it is new.
  storage::AssociationCounts associations;
  int64_t folders = 0;
  int64_t folder_members = 0;
  std::vector<std::string> problems;  // What was passed over, or is odd; the first hundred.

  // Further numbers may be appended to the receipt.
  storage::Receipt ToReceipt() const;
  static ImportReport FromReceipt(const storage::Receipt& receipt);
};

// Feeds every record to its argument, with its line number or row id, and stops at the first failure. It runs
// while the writer is held, so it must not wait for a client.
using RecordSink = absl::FunctionRef<absl::Status(int64_t place, TransferRecord)>;
using RecordSource = absl::FunctionRef<absl::Status(RecordSink)>;

// Adds the records that the store lacks, under new ids, in one transaction. A duplicate is a record in
// exactly the same project and channel. Text over the usual limits is kept whole: it was stored once already.
// A dry run only reads, and holds up nobody.
// InvalidArgument: the header's counts differ from the records; nothing was imported.
absl::StatusOr<ImportReport> Import(Core& core, const Call& call, const ImportOptions& options,
                                    RecordSource source);

}  // namespace remora::memory
