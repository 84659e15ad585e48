// The durable queue: a table, so a task is added in the transaction that makes it necessary and survives
// any crash. A task may run more than once, so its work must be safe to repeat.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::tasks {

// Names a task: the queue holds at most one of each.
struct TaskKey {
  std::string kind;
  std::string agent;
  std::string subject;
};

struct Task : TaskKey {
  int64_t id = 0;
  int64_t failures = 0;
};

struct Backlog {
  std::string kind;
  int64_t pending = 0;
  int64_t dead = 0;
  std::string last_error;  // Of one of the dead.
};

class TaskQueue {
 public:
  explicit TaskQueue(storage::Connection& connection) : connection_(connection) {}

  // Replaces a task with the same key. If that one is running, its outcome no longer counts.
  // Of the tasks that are due, those with the lowest `place` run first.
  absl::Status Add(const TaskKey& key, absl::Time due, int64_t place = 0);
  absl::Status Cancel(const TaskKey& key);
  absl::Status CancelAll(std::string_view agent);

  // Takes up to `limit` due tasks. Unless they are settled by `until`, they become due again.
  absl::StatusOr<std::vector<Task>> Lease(std::string_view kind, size_t limit, absl::Time now,
                                          absl::Time until);

  // False once it has been completed, cancelled or replaced.
  absl::StatusOr<bool> Has(const Task& task);
  absl::Status Complete(const Task& task);
  // Puts a task back as it was, without counting a failure.
  absl::Status Release(const Task& task, absl::Time due);
  // Counts a failure. Without `retry_at` the task is dead: kept and shown, but not run.
  absl::Status Fail(const Task& task, std::string_view error, std::optional<absl::Time> retry_at);

  // Makes every dead task due, with no failures. Leases may end too if nothing can be running.
  enum class Leases : uint8_t { kEnd, kKeep };
  absl::Status Revive(absl::Time now, Leases leases = Leases::kEnd);

  absl::StatusOr<std::optional<absl::Time>> NextDue(std::string_view kind);
  // By kind, for one agent or for all.
  absl::StatusOr<std::vector<Backlog>> Count(const std::optional<std::string>& agent);

 private:
  storage::Connection& connection_;
};

}  // namespace remora::tasks
