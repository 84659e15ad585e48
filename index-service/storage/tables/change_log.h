// Every write raises its agent's revision and logs the records that it changed, in the same transaction.
// Resident indexes follow this log, which is how a recall sees every acknowledged write.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

// Proof that this transaction holds an agent's lock. Whatever changes a record asks for it.
struct LockedAgent {
  std::string id;
  int64_t revision = 0;
};

struct LogPosition {
  int64_t epoch = 0;  // Random, but see AreOnlyMovesApart. 0: the agent has no data.
  int64_t revision = 0;
  int64_t floor = 0;  // The log is pruned up to this revision. A follower that is behind it must reload.
};

// An epoch's low bits count the projects that have moved. A follower that knows an epoch which differs in
// more than those must reload.
constexpr bool AreOnlyMovesApart(int64_t epoch, int64_t other) {
  constexpr int64_t kMoves = int64_t{1} << 20U;
  return epoch / kMoves == other / kMoves;
}

class ChangeLog {
 public:
  explicit ChangeLog(Connection& connection) : connection_(connection) {}

  // Starts a write: locks the agent's row, creating it if need be, and raises its revision. Checks made
  // after this, such as for duplicates, hold until the commit.
  absl::StatusOr<LockedAgent> Lock(std::string_view agent);

  // Like Lock, but never creates the row, so an erased agent stays erased.
  absl::StatusOr<std::optional<LockedAgent>> LockIfPresent(std::string_view agent);

  // Locks the agent's row, if it has one, for a write that changes none of its records.
  absl::StatusOr<bool> Hold(std::string_view agent);

  // Logs that a record was added, changed or deleted.
  absl::Status Note(const LockedAgent& agent, RecordRef changed);

  // Tells followers that any record may be in another project now.
  absl::Status NoteMove(const LockedAgent& agent);

  // Tells followers to reload, for a change too wide to log.
  absl::Status RenewEpoch(const LockedAgent& agent);
  absl::Status RenewAllEpochs();

  // Forgets the agent and its log.
  absl::Status Erase(const LockedAgent& agent);

  absl::StatusOr<LogPosition> Position(std::string_view agent);

  // The records changed after `revision`, each once, in order.
  absl::StatusOr<std::vector<RecordRef>> ChangedSince(std::string_view agent, int64_t revision);

  absl::StatusOr<std::vector<std::string>> Agents();

  // Every agent with its revision, in order.
  using Revisions = std::vector<std::pair<std::string, int64_t>>;
  static absl::StatusOr<Revisions> AllRevisions(Connection& connection);

 private:
  Connection& connection_;
};

}  // namespace remora::storage
