#include "index-service/storage/sums/census.h"

namespace remora::storage {
namespace {

constexpr std::string_view kStray =
    "passage = 0 AND NOT EXISTS (SELECT 1 FROM memories AS m WHERE v.kind = 0 AND m.id = v.record_id) "
    "AND NOT EXISTS (SELECT 1 FROM episodes AS e WHERE v.kind = 1 AND e.id = v.record_id)";
constexpr std::string_view kStalled = "kind = $2 AND (state = 'dead' OR due_us < $3)";

std::string FirstText(const Row& row) { return row.Text(0); }

}  // namespace

absl::StatusOr<std::vector<std::string>> Census::Owners() {
  if (agent_) return std::vector{*agent_};
  return connection_.All(
      "SELECT DISTINCT agent_id FROM memories UNION SELECT DISTINCT agent_id FROM episodes ORDER BY 1", {},
      FirstText);
}

absl::StatusOr<std::vector<std::string>> Census::AgentsWithoutProfile() {
  return connection_.All(
      fmt::format(
          "SELECT DISTINCT agent_id FROM memories WHERE {} EXCEPT SELECT agent_id FROM profiles ORDER BY 1",
          OfAgent()),
      {agent_}, FirstText);
}

absl::StatusOr<std::vector<ValueCount>> Census::Spread(Axis axis, int64_t limit) {
  return connection_.All(
      fmt::format("SELECT {}, count(*) FROM memories WHERE {} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $2",
                  axis == Axis::kProject ? "project_id" : "channel", OfAgent()),
      {agent_, limit}, [](const Row& row) { return ValueCount{row.Text(0), row.Integer(1)}; });
}

absl::StatusOr<int64_t> Census::CountStrayVectors() {
  return connection_.Number(
      fmt::format("SELECT count(*) FROM vectors AS v WHERE {} AND {}", OfAgent(), kStray), {agent_});
}

absl::StatusOr<std::vector<OwnedRef>> Census::StrayVectors(int64_t limit) {
  return connection_.All(
      fmt::format("SELECT agent_id, kind, record_id FROM vectors AS v WHERE {} AND {} LIMIT $2", OfAgent(),
                  kStray),
      {agent_, limit}, [](const Row& row) { return OwnedRef{row.Text(0), row.Ref(1)}; });
}

absl::StatusOr<int64_t> Census::CountStalledTasks(std::string_view kind, absl::Time overdue) {
  return connection_.Number(fmt::format("SELECT count(*) FROM tasks WHERE {} AND {}", OfAgent(), kStalled),
                            {agent_, kind, overdue});
}

absl::StatusOr<int64_t> Census::RestartStalledTasks(std::string_view kind, absl::Time overdue, absl::Time now,
                                                    int64_t limit) {
  return connection_.Change(
      fmt::format("UPDATE tasks SET state = 'waiting', due_us = $4, failures = 0 WHERE id IN "
                  "(SELECT id FROM tasks WHERE {} AND {} LIMIT $5)",
                  OfAgent(), kStalled),
      {agent_, kind, overdue, now, limit});
}

absl::StatusOr<std::vector<StoredVector>> StoredVectorsOf(Connection& connection, std::string_view agent,
                                                          RecordRef record) {
  return connection.All(
      "SELECT CASE WHEN m.id IS NULL THEN 0 ELSE same_as END, vector FROM vectors LEFT JOIN models AS m "
      "ON m.id = model_id WHERE agent_id = $1 AND kind = $2 AND record_id = $3 ORDER BY passage",
      {agent, record.kind, record.id}, [](const Row& row) {
        return StoredVector{row.IsNull(0) ? std::nullopt : std::optional(row.Integer(0)), row.Text(1)};
      });
}

absl::StatusOr<bool> IsQueued(Connection& connection, std::string_view kind, std::string_view agent,
                              RecordRef record) {
  const std::string subject = record.ToString();
  ASSIGN_OR_RETURN(
      const int64_t found,
      connection.Number(
          "SELECT 1 FROM tasks WHERE agent_id = $1 AND kind = $2 AND subject = $3 AND state <> 'dead'",
          {agent, kind, subject}));
  return found != 0;
}

absl::Status WalkMemoryVectors(Connection& connection, std::string_view agent, ModelId model, int64_t before,
                               Visitor<int64_t, std::string_view> visit) {
  return connection.Query(
      "SELECT record_id, vector FROM vectors CROSS JOIN models WHERE agent_id = $1 AND kind = 0 AND "
      "record_id < $3 AND passage = 0 AND models.id = model_id AND same_as = $2 ORDER BY record_id DESC",
      {agent, model, before}, [&](const Row& row) { return visit(row.Integer(0), row.Bytes(1)); });
}

}  // namespace remora::storage
