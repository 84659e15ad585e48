// Changes that can be undone, such as repairs, consolidation and revisions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/undo_table.h"

namespace remora::memory {

// Starts a run, which may span many transactions. A repeated request continues the same one.
absl::StatusOr<int64_t> BeginRun(Core& core, const Call& call, std::string_view reason);

// Adds or replaces a profile. The earlier text is kept, as a run of its own.
absl::Status ReplaceProfile(storage::Connection& connection, const storage::LockedAgent& agent,
                            const storage::Profile& profile, absl::Time now);

// Changes one agent's records as steps of a run, inside a transaction. The caller must check locks.
class Reviser {
 public:
  Reviser(Core& core, storage::Connection& connection, storage::LockedAgent agent, int64_t run)
      : core_(core), connection_(connection), agent_(std::move(agent)), run_(run) {}

  // Replaces the stored record of the same id. New text is queued for embedding, and a new channel takes the
  // record's declarations along.
  absl::Status Rewrite(const storage::Memory& memory);
  absl::Status Rewrite(const storage::Episode& episode);

  // Gives `memory` an id. Undone, it stays behind as a retired memory that never held.
  absl::Status Add(storage::Memory& memory);

  // Copies the mentions and relations of `record` to `kept_id`, a record of the same kind.
  absl::Status CopyDeclarations(RecordRef record, int64_t kept_id);

  // `kept_id`, unless 0, is a duplicate of the same kind, which gets the declarations.
  absl::Status Remove(RecordRef record, int64_t kept_id = 0);

 private:
  template <typename Kind>
  absl::Status Replace(const Kind& record);
  absl::Status Step(RecordRef record, int64_t kept_id, absl::FunctionRef<absl::Status()> change);

  Core& core_;
  storage::Connection& connection_;
  const storage::LockedAgent agent_;
  const int64_t run_;
};

// For one agent or for all: the runs that can be undone, newest first.
absl::StatusOr<std::vector<storage::UndoRun>> ListRuns(Core& core, const std::optional<std::string>& agent);

struct Undone {
  int64_t restored = 0;  // Records that had been removed.
  int64_t reverted = 0;  // Rewrites.
  int64_t left = 0;      // Steps whose record has changed since. They stay in the run.
};

// Takes back a run's steps, last first, a few to a transaction. NotFound: it has none, or none of `agent`'s.
absl::StatusOr<Undone> UndoRun(Core& core, int64_t run, const std::optional<std::string>& agent);

}  // namespace remora::memory
