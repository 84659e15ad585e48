#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/memory/transfer/transfer_record.h"

namespace remora::memory {

// How an import treats its records, which depends on where they come from.
struct ImportPolicy {
  // Sanitises texts, compacts JSON, and derives creation times and attribution.
  bool sanitises = false;
  // Leaves out a record with an empty agent id. Otherwise it goes to the agent "unnamed".
  bool requires_agent = false;
  // Names a problem's place as "line 7". Otherwise as "memory 7".
  bool numbers_lines = false;
  // Also reports empty texts, rows that repeat an earlier one, and profiles that replace another.
  bool reports_lost_rows = false;
  // Keeps a memory whose msg_id another text has, without the id. Otherwise it is skipped as a duplicate.
  bool keeps_msg_id_clashes = false;
  // Tells episodes with the same summary apart by their times. Otherwise by their conversation.
  bool compares_episode_times = false;
  // Never replaces a stored profile. Otherwise the newer one wins.
  bool keeps_stored_profile = false;
  // Copies the vectors that the original record has in this store.
  bool copies_vectors = false;
  // Remembers which originals were copied, for Importer::ForEachCopied.
  bool lists_copied = false;
};

inline constexpr ImportPolicy kFromExport = {
    .sanitises = true, .requires_agent = true, .numbers_lines = true};

// Every row of a CPersona database was stored once, so none is dropped without a report.
inline constexpr ImportPolicy kFromDatabase = {.sanitises = true,
                                               .reports_lost_rows = true,
                                               .keeps_msg_id_clashes = true,
                                               .compares_episode_times = true};

// A merge: the records are another agent's, and have been checked already.
inline constexpr ImportPolicy kFromThisStore = {
    .keeps_stored_profile = true, .copies_vectors = true, .lists_copied = true};

struct ImportOptions {
  std::string target_agent;  // Unless empty, replaces every record's agent.
  bool dry_run = false;
  bool brings_guards = false;  // The user asked for it. Otherwise they come as plain rules.
  ImportPolicy policy = kFromExport;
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
  int64_t updated = 0;   // Stored memories that took the file's later state. They count as skipped too.
  int64_t kept_out = 0;  // Of the skipped: records that this store has erased.
  int64_t erased = 0;    // Stored records that the file's tombstones took or shortened.
  std::vector<std::string> problems;  // What was passed over, or is odd; the first hundred.

  auto ReceiptFields() {
    return std::tie(memories.imported, memories.skipped, memories.future, episodes.imported, episodes.skipped,
                    episodes.future, profiles.imported, profiles.skipped, associations.entities,
                    associations.mentions, associations.relations, folders, folder_members, problems, updated,
                    kept_out, erased);
  }
};

// Feeds every record to its argument, with its line number or row id, and stops at the first failure. It runs
// while the writer is held, so it must not wait for a client.
using RecordSink = absl::FunctionRef<absl::Status(int64_t place, TransferRecord)>;
using RecordSource = absl::FunctionRef<absl::Status(RecordSink)>;

// Adds the records that the store lacks, under new ids, and carries over edits and erasures, in one
// transaction. A duplicate is a record in exactly the same project and channel. Text over the usual limits is
// kept whole: it was stored once already. A dry run only reads, and holds up nobody. InvalidArgument: the
// header's counts differ from the records; nothing was imported.
absl::StatusOr<ImportReport> Import(Core& core, const Call& call, const ImportOptions& options,
                                    RecordSource source);

}  // namespace remora::memory
