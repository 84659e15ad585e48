#include "index-service/storage/tables/undo_table.h"

#include <array>
#include <set>

#include "index-service/storage/records.h"
#include "index-service/storage/tables/record_columns.h"

namespace remora::storage {
namespace {

constexpr std::array kCopyTables = {"undo_memories", "undo_episodes", "undo_mentions", "undo_relations"};

// The statements that depend on a record's columns.
struct RecordStatements {
  std::string add_step;
  // These three take ArgumentsOf a step.
  std::string save;
  std::string reinsert;
  std::string rewrite;
};

template <typename Kind>
RecordStatements MakeStatements() {
  const std::string_view table = TableOf(Kind::kKind);
  const std::string all = "id, " + ColumnNames<Kind>();
  const std::string rewritten =
      ColumnNames<Kind>([](const RecordColumn<Kind>& column) { return column.on_undo == OnUndo::kRewrite; });
  return {
      .add_step = fmt::format(
          "INSERT INTO undo_steps (run_id, agent_id, kind, record_id, outcome, heir_id, text_hash) "
          "VALUES ($1, $2, $3, $4, 0, 0, (SELECT {}_hash FROM {} WHERE id = $4))",
          TextColumn(Kind::kKind), table),
      .save = fmt::format("INSERT INTO undo_{0} (step_id, {1}) SELECT $1, {1} FROM {0} WHERE id = $4", table,
                          all),
      .reinsert =
          fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM undo_{0} WHERE step_id = $1", table, all),
      .rewrite =
          fmt::format("UPDATE {0} SET ({1}) = (SELECT {1} FROM undo_{0} WHERE step_id = $1) WHERE id = $4",
                      table, rewritten),
  };
}

const RecordStatements& StatementsFor(RecordKind kind) {
  static const RecordStatements memories = MakeStatements<Memory>();
  static const RecordStatements episodes = MakeStatements<Episode>();
  return kind == RecordKind::kMemory ? memories : episodes;
}

constexpr std::string_view kMentionColumns = "agent_id, entity_id, kind, record_id, declared_by, declared_at";
constexpr std::string_view kSavedRelationColumns =
    "id, agent_id, project_id, channel, subject_kind, subject_id, predicate, object_kind, object_id, "
    "anchor_kind, anchor_id, declared_by, declared_at";

// These select the associations of a step's record, given ArgumentsOf the step.
constexpr std::string_view kRecordMentions = "mentions WHERE agent_id = $2 AND kind = $3 AND record_id = $4";
constexpr std::string_view kRecordRelations =
    "relations WHERE id IN ("
    "SELECT id FROM relations WHERE agent_id = $2 AND subject_kind = $3 AND subject_id = $4 UNION "
    "SELECT id FROM relations WHERE agent_id = $2 AND object_kind = $3 AND object_id = $4 UNION "
    "SELECT id FROM relations WHERE agent_id = $2 AND anchor_kind = $3 AND anchor_id = $4)";

constexpr std::string_view kSelectSteps =
    "SELECT id, agent_id, kind, record_id, outcome, former_project FROM undo_steps";

UndoStep ReadStep(const Row& row) {
  return {row.Integer(0), row.Text(1), row.Ref(2), row.Integer(4), row.OptionalText(5)};
}

Values ArgumentsOf(const UndoStep& step) { return {step.id, step.agent, step.record.kind, step.record.id}; }

// A condition: the subject, object or anchor of a saved relation still exists.
std::string StillExists(std::string_view role) {
  return fmt::format(
      "({0}_id = 0 OR ({0}_kind = 0 AND EXISTS (SELECT 1 FROM memories AS m WHERE m.id = {0}_id)) "
      "OR ({0}_kind = 1 AND EXISTS (SELECT 1 FROM episodes AS e WHERE e.id = {0}_id)) "
      "OR ({0}_kind = 2 AND EXISTS (SELECT 1 FROM entities AS n WHERE n.id = {0}_id)))",
      role);
}

absl::Status RunEach(Connection& connection, const std::vector<std::string>& statements,
                     const Values& arguments) {
  for (const std::string& sql : statements) RETURN_IF_ERROR(connection.Run(sql, arguments));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int64_t> UndoTable::AddRun(std::string_view reason, absl::Time now) {
  return connection_.Insert("INSERT INTO undo_runs (reason, started_us) VALUES ($1, $2)", {reason, now});
}

absl::StatusOr<UndoStep> UndoTable::Open(const LockedAgent& agent, int64_t run, RecordRef record) {
  const RecordStatements& sql = StatementsFor(record.kind);
  UndoStep step{.agent = agent.id, .record = record};
  ASSIGN_OR_RETURN(step.id, connection_.Insert(sql.add_step, {run, agent.id, record.kind, record.id}));
  RETURN_IF_ERROR(connection_.Run(sql.save, ArgumentsOf(step)));
  RETURN_IF_ERROR(RunEach(
      connection_,
      {fmt::format("INSERT INTO undo_mentions SELECT $1, 0, {} FROM {}", kMentionColumns, kRecordMentions),
       fmt::format("INSERT INTO undo_relations SELECT $1, 0, {} FROM {}", kSavedRelationColumns,
                   kRecordRelations)},
      ArgumentsOf(step)));
  return step;
}

// Of the associations, only the difference stays: those that the step took away, and those that it added.
absl::Status UndoTable::Close(const UndoStep& step, int64_t survivor) {
  RETURN_IF_ERROR(RunEach(
      connection_,
      {fmt::format("INSERT INTO undo_mentions SELECT $1, 1, {} FROM {} ON CONFLICT DO NOTHING",
                   kMentionColumns, kRecordMentions),
       fmt::format("INSERT INTO undo_relations SELECT $1, 1, {} FROM {} ON CONFLICT DO NOTHING",
                   kSavedRelationColumns, kRecordRelations),
       fmt::format("DELETE FROM undo_mentions WHERE step_id = $1 AND added = 0 AND entity_id IN (SELECT "
                   "entity_id FROM {})",
                   kRecordMentions),
       fmt::format(
           "DELETE FROM undo_relations WHERE step_id = $1 AND added = 0 AND id IN (SELECT id FROM {})",
           kRecordRelations)},
      ArgumentsOf(step)));
  RETURN_IF_ERROR(connection_.Run("UPDATE undo_steps SET outcome = $2, heir_id = $3 WHERE id = $1",
                                  {step.id, step.outcome, survivor}));
  if (survivor == 0) return absl::OkStatus();
  return connection_.Run(
      "UPDATE undo_steps SET heir_id = $4 WHERE agent_id = $1 AND kind = $2 AND heir_id = $3",
      {step.agent, step.record.kind, step.record.id, survivor});
}

absl::Status UndoTable::AddProfileStep(const LockedAgent& agent, int64_t run, int64_t outcome) {
  return connection_.Run(
      "INSERT INTO undo_steps (run_id, agent_id, kind, record_id, outcome, heir_id, text_hash) "
      "VALUES ($1, $2, 0, 0, $3, 0, 0)",
      {run, agent.id, outcome});
}

absl::Status UndoTable::Restore(const LockedAgent& agent, const UndoStep& step) {
  RETURN_IF_ERROR(RestoreRecord(step));
  RETURN_IF_ERROR(RestoreAssociations(step));
  RETURN_IF_ERROR(Drop(step.id));
  return ChangeLog(connection_).Note(agent, step.record);
}

absl::Status UndoTable::RestoreRecord(const UndoStep& step) {
  const RecordStatements& sql = StatementsFor(step.record.kind);
  return connection_.Run(step.outcome == UndoStep::kRemoved ? sql.reinsert : sql.rewrite, ArgumentsOf(step));
}

absl::Status UndoTable::RestoreAssociations(const UndoStep& step) {
  return RunEach(
      connection_,
      {fmt::format("DELETE FROM {} AND entity_id IN "
                   "(SELECT entity_id FROM undo_mentions WHERE step_id = $1 AND added = 1)",
                   kRecordMentions),
       "DELETE FROM relations WHERE id IN (SELECT id FROM undo_relations WHERE step_id = $1 AND added = 1)",
       fmt::format(
           "INSERT INTO mentions ({0}) SELECT {0} FROM undo_mentions WHERE step_id = $1 AND added = 0 "
           "AND EXISTS (SELECT 1 FROM entities AS n WHERE n.id = entity_id) ON CONFLICT DO NOTHING",
           kMentionColumns),
       fmt::format(
           "INSERT INTO relations ({0}) SELECT {0} FROM undo_relations WHERE step_id = $1 AND added = 0 "
           "AND {1} AND {2} AND {3} ON CONFLICT DO NOTHING",
           kSavedRelationColumns, StillExists("subject"), StillExists("object"), StillExists("anchor"))},
      ArgumentsOf(step));
}

absl::Status UndoTable::Drop(int64_t step) {
  for (const char* table : kCopyTables)
    RETURN_IF_ERROR(connection_.Run(fmt::format("DELETE FROM {} WHERE step_id = $1", table), {step}));
  return connection_.Run("DELETE FROM undo_steps WHERE id = $1", {step});
}

absl::Status UndoTable::Forget(const LockedAgent& agent, RecordRef record) {
  const std::string sql = fmt::format(
      "SELECT id FROM undo_steps WHERE agent_id = $1 AND kind = $2 AND record_id IN (SELECT $3 "
      "UNION SELECT record_id FROM undo_steps WHERE agent_id = $1 AND kind = $2 AND heir_id = $3 "
      "UNION SELECT record_id FROM undo_steps WHERE agent_id = $1 AND kind = $2 "
      "AND text_hash = (SELECT {}_hash FROM {} WHERE id = $3))",
      TextColumn(record.kind), TableOf(record.kind));
  return Erase(sql, {agent.id, record.kind, record.id});
}

absl::Status UndoTable::ForgetProject(const LockedAgent& agent, std::string_view project) {
  // The step of a record outside the project may hold relations that were declared in it.
  RETURN_IF_ERROR(connection_.Run("DELETE FROM undo_relations WHERE agent_id = $1 AND project_id = $2",
                                  {agent.id, project}));
  return Erase(
      "SELECT step_id FROM undo_memories WHERE agent_id = $1 AND project_id = $2 UNION "
      "SELECT step_id FROM undo_episodes WHERE agent_id = $1 AND project_id = $2",
      {agent.id, project});
}

template <typename Kind>
absl::Status UndoTable::ForgetCopies(const LockedAgent& agent, absl::FunctionRef<bool(Kind&)> is_erased) {
  std::set<int64_t> ids;
  RETURN_IF_ERROR(
      connection_.Query(SelectRecords<Kind>("WHERE agent_id = $1", "undo_"), {agent.id}, [&](const Row& row) {
        Kind copy = ReadRecord<Kind>(row);
        if (is_erased(copy)) ids.insert(copy.id);
        return true;
      }));
  for (const int64_t id : ids) {
    RETURN_IF_ERROR(Erase("SELECT id FROM undo_steps WHERE agent_id = $1 AND kind = $2 AND record_id = $3",
                          {agent.id, Kind::kKind, id}));
  }
  return absl::OkStatus();
}
template absl::Status UndoTable::ForgetCopies(const LockedAgent&, absl::FunctionRef<bool(Memory&)>);
template absl::Status UndoTable::ForgetCopies(const LockedAgent&, absl::FunctionRef<bool(Episode&)>);

// A removed memory's earlier texts were kept only so that it could come back whole.
absl::Status UndoTable::Erase(std::string_view select_steps, const Values& arguments) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> steps,
                   connection_.All(select_steps, arguments, [](const Row& row) { return row.Integer(0); }));
  for (const int64_t step : steps) {
    RETURN_IF_ERROR(connection_.Run(
        "DELETE FROM versions WHERE (agent_id, memory_id) IN (SELECT agent_id, id FROM undo_memories WHERE "
        "step_id = $1) AND NOT EXISTS (SELECT 1 FROM memories AS m WHERE m.id = memory_id)",
        {step}));
    RETURN_IF_ERROR(Drop(step));
  }
  return absl::OkStatus();
}

absl::Status UndoTable::DeleteAll(const LockedAgent& agent) {
  for (const char* table : kCopyTables) {
    RETURN_IF_ERROR(connection_.Run(
        fmt::format("DELETE FROM {} WHERE step_id IN (SELECT id FROM undo_steps WHERE agent_id = $1)", table),
        {agent.id}));
  }
  return connection_.Run("DELETE FROM undo_steps WHERE agent_id = $1", {agent.id});
}

absl::StatusOr<std::vector<UndoRun>> UndoTable::Runs(const std::optional<std::string>& agent) {
  return connection_.All(
      fmt::format(
          "SELECT r.id, reason, started_us, count(*) FILTER (WHERE outcome = 0), "
          "count(*) FILTER (WHERE outcome <> 0) FROM undo_runs AS r JOIN undo_steps ON run_id = r.id {} "
          "GROUP BY r.id ORDER BY r.id DESC",
          agent ? "WHERE agent_id = $1" : ""),
      {agent}, [](const Row& row) {
        return UndoRun{row.Integer(0), row.Text(1), row.Time(2), row.Integer(3), row.Integer(4)};
      });
}

absl::StatusOr<std::vector<UndoStep>> UndoTable::Steps(int64_t run, const std::optional<std::string>& agent,
                                                       int64_t before, int64_t limit) {
  return connection_.All(fmt::format("{} WHERE run_id = $1 AND id < $3 {} ORDER BY id DESC LIMIT $4",
                                     kSelectSteps, agent ? "AND agent_id = $2" : ""),
                         {run, agent, before, limit}, ReadStep);
}

absl::StatusOr<std::optional<UndoStep>> UndoTable::LastStep(int64_t run, std::string_view agent,
                                                            RecordRef record) {
  return connection_.First(
      fmt::format("{} WHERE run_id = $1 AND agent_id = $2 AND kind = $3 AND record_id = $4 ORDER BY id DESC",
                  kSelectSteps),
      {run, agent, record.kind, record.id}, ReadStep);
}

}  // namespace remora::storage
