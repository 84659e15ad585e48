// Counts and lists over a whole store, for the health checks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/tables/vector_table.h"

namespace remora::storage {

struct ValueCount {
  std::string value;
  int64_t count = 0;
};

struct StoredVector {
  std::optional<ModelId> model;  // None while an imported vector's model is unidentified.
  std::string bytes;
};

struct OwnedRef {
  std::string agent;
  RecordRef record;
};

// About one agent, or about all.
class Census {
 public:
  enum class Axis : uint8_t { kProject, kChannel };

  Census(Connection& connection, std::optional<std::string> agent)
      : connection_(connection), agent_(std::move(agent)) {}

  // The agents that own a memory or an episode, in order.
  absl::StatusOr<std::vector<std::string>> Owners();
  // Those that have memories but no profile.
  absl::StatusOr<std::vector<std::string>> AgentsWithoutProfile();
  // How many memories have each value, commonest first.
  absl::StatusOr<std::vector<ValueCount>> Spread(Axis axis, int64_t limit = INT64_MAX);

  // Records that are gone and still have vectors.
  absl::StatusOr<int64_t> CountStrayVectors();
  absl::StatusOr<std::vector<OwnedRef>> StrayVectors(int64_t limit);

  // Tasks of `kind` that are dead, or were due before `overdue`.
  absl::StatusOr<int64_t> CountStalledTasks(std::string_view kind, absl::Time overdue);
  // Makes up to `limit` of them due `now`, with no failures, and returns how many.
  absl::StatusOr<int64_t> RestartStalledTasks(std::string_view kind, absl::Time overdue, absl::Time now,
                                              int64_t limit);

 private:
  std::string_view OfAgent() const { return agent_ ? "agent_id = $1" : "TRUE"; }

  Connection& connection_;
  const std::optional<std::string> agent_;
};

// A record's vectors, whichever model made them, by passage.
absl::StatusOr<std::vector<StoredVector>> StoredVectorsOf(Connection& connection, std::string_view agent,
                                                          RecordRef record);

// Whether the task of `kind` about `record` is in the queue, and has not been given up.
absl::StatusOr<bool> IsQueued(Connection& connection, std::string_view kind, std::string_view agent,
                              RecordRef record);

// Visits the id and the whole-text vector of `agent`'s memories below the id `before` that `model` has
// embedded, highest first.
absl::Status WalkMemoryVectors(Connection& connection, std::string_view agent, ModelId model, int64_t before,
                               Visitor<int64_t, std::string_view> visit);

}  // namespace remora::storage
