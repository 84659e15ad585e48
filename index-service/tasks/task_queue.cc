#include "index-service/tasks/task_queue.h"

namespace remora::tasks {

using storage::Row;

absl::Status TaskQueue::Add(const TaskKey& key, absl::Time due, int64_t place) {
  // No agent's lock covers a task of the whole store.
  if (key.agent.empty()) RETURN_IF_ERROR(connection_.Exclude("task " + key.kind));
  RETURN_IF_ERROR(Cancel(key));
  return connection_.Run(
      "INSERT INTO tasks (agent_id, kind, subject, state, due_us, failures, last_error, place) "
      "VALUES ($1, $2, $3, 'waiting', $4, 0, '', $5) ON CONFLICT DO NOTHING",
      {key.agent, key.kind, key.subject, due, place});
}

absl::Status TaskQueue::Cancel(const TaskKey& key) {
  return connection_.Run("DELETE FROM tasks WHERE agent_id = $1 AND kind = $2 AND subject = $3",
                         {key.agent, key.kind, key.subject});
}

absl::Status TaskQueue::CancelAll(std::string_view agent) {
  return connection_.Run("DELETE FROM tasks WHERE agent_id = $1", {agent});
}

absl::StatusOr<std::vector<Task>> TaskQueue::Lease(std::string_view kind, size_t limit, absl::Time now,
                                                   absl::Time until) {
  RETURN_IF_ERROR(connection_.Exclude("leases"));
  return connection_.All(
      "UPDATE tasks SET state = 'leased', due_us = $4 WHERE id IN "
      "(SELECT id FROM tasks WHERE kind = $1 AND state <> 'dead' AND due_us <= $3 "
      "ORDER BY place, due_us, id LIMIT $2) "
      "RETURNING kind, agent_id, subject, id, failures",
      {kind, limit, now, until}, [](const Row& row) {
        return Task{{row.Text(0), row.Text(1), row.Text(2)}, row.Integer(3), row.Integer(4)};
      });
}

absl::StatusOr<bool> TaskQueue::Has(const Task& task) {
  ASSIGN_OR_RETURN(const int64_t found, connection_.Number("SELECT 1 FROM tasks WHERE id = $1", {task.id}));
  return found != 0;
}

absl::Status TaskQueue::Complete(const Task& task) {
  return connection_.Run("DELETE FROM tasks WHERE id = $1", {task.id});
}

absl::Status TaskQueue::Release(const Task& task, absl::Time due) {
  return connection_.Run("UPDATE tasks SET state = 'waiting', due_us = $2 WHERE id = $1", {task.id, due});
}

absl::Status TaskQueue::Fail(const Task& task, std::string_view error, std::optional<absl::Time> retry_at) {
  return connection_.Run(
      "UPDATE tasks SET state = $2, due_us = $3, failures = failures + 1, last_error = $4 WHERE id = $1",
      {task.id, retry_at ? "waiting" : "dead", retry_at.value_or(absl::UnixEpoch()), error});
}

absl::Status TaskQueue::Revive(absl::Time now, Leases leases) {
  RETURN_IF_ERROR(connection_.Exclude("leases"));
  return connection_.Run(
      fmt::format("UPDATE tasks SET state = 'waiting', due_us = $1, failures = 0 WHERE state {}",
                  leases == Leases::kEnd ? "<> 'waiting'" : "= 'dead'"),
      {now});
}

absl::StatusOr<std::optional<absl::Time>> TaskQueue::NextDue(std::string_view kind) {
  return connection_.First(
      "SELECT due_us FROM tasks WHERE kind = $1 AND state <> 'dead' ORDER BY due_us LIMIT 1", {kind},
      [](const Row& row) { return row.Time(0); });
}

absl::StatusOr<std::vector<Backlog>> TaskQueue::Count(const std::optional<std::string>& agent) {
  return connection_.All(
      fmt::format(
          "SELECT kind, count(*) FILTER (WHERE state <> 'dead'), count(*) FILTER (WHERE state = 'dead'), "
          "max(last_error) FILTER (WHERE state = 'dead') FROM tasks {} GROUP BY kind",
          agent ? "WHERE agent_id = $1" : ""),
      {agent},
      [](const Row& row) { return Backlog{row.Text(0), row.Integer(1), row.Integer(2), row.Text(3)}; });
}

}  // namespace remora::tasks
