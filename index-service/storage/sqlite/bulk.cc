// Writing many rows at once. FTS5 flushes a segment for every statement that fires one of its triggers, so
// these take the triggers away for a while. Other connections never see that, as it is within a transaction.
#include "index-service/storage/sqlite/engine.h"

#include "index-service/storage/records.h"
#include "index-service/storage/sqlite/text_index.h"

namespace remora::storage {
namespace {

using Pair = std::pair<std::string, std::string>;

Pair ReadPair(const Row& row) { return {row.Text(0), row.Text(1)}; }

absl::Status WithoutTriggers(Connection& connection, std::string_view pattern,
                             absl::FunctionRef<absl::Status()> work) {
  ASSIGN_OR_RETURN(
      const std::vector<Pair> triggers,
      connection.All("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND name GLOB $1", {pattern},
                     ReadPair));
  for (const auto& [name, sql] : triggers) RETURN_IF_ERROR(connection.Run("DROP TRIGGER " + name));
  RETURN_IF_ERROR(work());
  for (const auto& [name, sql] : triggers) RETURN_IF_ERROR(connection.Run(sql));
  return absl::OkStatus();
}

absl::Status Index(Connection& connection, RecordKind kind, std::string_view where, Value argument) {
  return connection.Run(
      fmt::format("INSERT INTO {0}_fts (rowid, {1}) SELECT id, {1} FROM {0} WHERE {2} ORDER BY id",
                  TableOf(kind), IndexedColumns(kind), where),
      {argument});
}

}  // namespace

absl::Status SqliteEngine::InsertInBulk(Connection& connection, Work work) const {
  ASSIGN_OR_RETURN(const int64_t last_memory, connection.Number("SELECT max(id) FROM memories"));
  ASSIGN_OR_RETURN(const int64_t last_episode, connection.Number("SELECT max(id) FROM episodes"));
  RETURN_IF_ERROR(WithoutTriggers(connection, "*_fts_insert", work));
  RETURN_IF_ERROR(Index(connection, RecordKind::kMemory, "id > $1", last_memory));
  return Index(connection, RecordKind::kEpisode, "id > $1", last_episode);
}

absl::Status SqliteEngine::DeleteInBulk(Connection& connection, std::string_view agent, Work work) const {
  for (const RecordKind kind : kRecordKinds) {
    RETURN_IF_ERROR(connection.Run(
        fmt::format("INSERT INTO {0}_fts ({0}_fts, rowid, {1}) SELECT 'delete', id, {1} FROM {0} "
                    "WHERE agent_id = $1 ORDER BY id",
                    TableOf(kind), IndexedColumns(kind)),
        {agent}));
  }
  RETURN_IF_ERROR(WithoutTriggers(connection, "*_fts_delete", work));
  for (const RecordKind kind : kRecordKinds) RETURN_IF_ERROR(Index(connection, kind, "agent_id = $1", agent));
  return absl::OkStatus();
}

absl::Status SqliteEngine::RewriteAll(Connection& connection, Work work) const {
  RETURN_IF_ERROR(WithoutTriggers(connection, "*", work));
  for (const RecordKind kind : kRecordKinds) RETURN_IF_ERROR(RebuildTextIndex(connection, kind));
  return absl::OkStatus();
}

absl::StatusOr<LastIds> SqliteEngine::ReadLastIds(Connection& connection) const {
  ASSIGN_OR_RETURN(const auto rows,
                   connection.All("SELECT name, seq FROM sqlite_sequence", {},
                                  [](const Row& row) { return std::pair(row.Text(0), row.Integer(1)); }));
  return LastIds(rows.begin(), rows.end());
}

absl::Status SqliteEngine::RaiseLastIds(Connection& connection, const LastIds& ids) const {
  for (const auto& [table, id] : ids) {
    ASSIGN_OR_RETURN(
        const int64_t known,
        connection.Change("UPDATE sqlite_sequence SET seq = max(seq, $2) WHERE name = $1", {table, id}));
    if (known == 0)
      RETURN_IF_ERROR(connection.Run("INSERT INTO sqlite_sequence VALUES ($1, $2)", {table, id}));
  }
  return absl::OkStatus();
}

}  // namespace remora::storage
