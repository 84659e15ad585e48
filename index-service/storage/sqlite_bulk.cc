#include "index-service/storage/sqlite_bulk.h"

#include <absl/strings/str_join.h>

#include "index-service/storage/records.h"
#include "index-service/storage/scratch_map.h"
#include "index-service/storage/sqlite_connection.h"

namespace remora::storage {
namespace {

using Pair = std::pair<std::string, std::string>;

std::string ReadText(const Row& row) { return row.Text(0); }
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

std::string_view IndexedColumns(RecordKind kind) {
  return kind == RecordKind::kMemory ? "content" : "summary, keywords";
}

absl::Status Index(Connection& connection, RecordKind kind, std::string_view where, Value argument) {
  return connection.Run(
      fmt::format("INSERT INTO {0}_fts (rowid, {1}) SELECT id, {1} FROM {0} WHERE {2} ORDER BY id",
                  TableOf(kind), IndexedColumns(kind), where),
      {argument});
}

// Tables are STRICT, so a column's declared type is its values'.
Value ValueAt(const Row& row, int column, std::string_view type) {
  if (row.IsNull(column)) return {};
  if (type.starts_with("INT")) return row.Integer(column);
  if (type == "REAL") return row.Real(column);
  return type == "BLOB" ? Value(Blob{row.Bytes(column)}) : Value(row.Bytes(column));
}

absl::Status ReplaceTable(Connection& connection, Connection& backup, const std::string& table) {
  const std::string_view where =
      table == "store_info" ? "WHERE name NOT GLOB 'setting.*' AND name NOT GLOB 'original.*'" : "";
  ASSIGN_OR_RETURN(std::vector<Pair> columns,
                   connection.All("SELECT name, type FROM pragma_table_info($1)", {table}, ReadPair));
  // Tasks get new ids, so that one that is running now settles none of them.
  if (table == "tasks") std::erase_if(columns, [](const Pair& column) { return column.first == "id"; });
  std::vector<std::string> names;
  std::vector<std::string> placeholders;
  for (const auto& [name, type] : columns) {
    names.push_back(name);
    placeholders.push_back(fmt::format("${}", names.size()));
  }
  const std::string list = absl::StrJoin(names, ", ");
  const std::string insert =
      fmt::format("INSERT INTO {} ({}) VALUES ({})", table, list, absl::StrJoin(placeholders, ", "));
  RETURN_IF_ERROR(connection.Run(fmt::format("DELETE FROM {} {}", table, where)));
  return backup.ForEach(fmt::format("SELECT {} FROM {} {}", list, table, where), {}, [&](const Row& row) {
    Values values;
    for (const auto& [name, type] : columns)
      values.push_back(ValueAt(row, static_cast<int>(values.size()), type));
    return connection.Run(insert, values);
  });
}

absl::Status RaiseSequences(Connection& connection, Connection& backup) {
  return backup.ForEach("SELECT name, seq FROM sqlite_sequence", {}, [&](const Row& row) -> absl::Status {
    const Values values = {row.Bytes(0), row.Integer(1)};
    ASSIGN_OR_RETURN(
        const int64_t known,
        connection.Change("UPDATE sqlite_sequence SET seq = max(seq, $2) WHERE name = $1", values));
    return known > 0 ? absl::OkStatus()
                     : connection.Run("INSERT INTO sqlite_sequence VALUES ($1, $2)", values);
  });
}

}  // namespace

absl::Status InsertInBulk(Connection& connection, absl::FunctionRef<absl::Status()> work) {
  ASSIGN_OR_RETURN(const int64_t last_memory, connection.Number("SELECT max(id) FROM memories"));
  ASSIGN_OR_RETURN(const int64_t last_episode, connection.Number("SELECT max(id) FROM episodes"));
  RETURN_IF_ERROR(WithoutTriggers(connection, "*_fts_insert", work));
  RETURN_IF_ERROR(Index(connection, RecordKind::kMemory, "id > $1", last_memory));
  return Index(connection, RecordKind::kEpisode, "id > $1", last_episode);
}

absl::Status DeleteInBulk(Connection& connection, std::string_view agent,
                          absl::FunctionRef<absl::Status()> work) {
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

absl::Status ReplaceContents(Connection& connection, Connection& backup) {
  ASSIGN_OR_RETURN(
      const std::vector<std::string> tables,
      connection.All("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' "
                     "AND name NOT GLOB 'sqlite_*' AND name NOT IN ('receipts', 'pauses')",
                     {}, ReadText));
  RETURN_IF_ERROR(WithoutTriggers(connection, "*", [&] {
    for (const std::string& table : tables) RETURN_IF_ERROR(ReplaceTable(connection, backup, table));
    return absl::OkStatus();
  }));
  for (const RecordKind kind : kRecordKinds) {
    RETURN_IF_ERROR(
        connection.Run(fmt::format("INSERT INTO {0}_fts ({0}_fts) VALUES ('rebuild')", TableOf(kind))));
  }
  return RaiseSequences(connection, backup);
}

absl::StatusOr<ScratchMap> ScratchMap::Create() {
  // To SQLite the empty path means a private database, which gets a file only once it outgrows its cache.
  ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open("", SqliteConnection::Mode::kReadWrite));
  RETURN_IF_ERROR(
      connection->RunScript("PRAGMA journal_mode = OFF; BEGIN;"
                            "CREATE TABLE map (space INTEGER, key TEXT, number INTEGER, text TEXT, PRIMARY "
                            "KEY (space, key)) WITHOUT ROWID"));
  return ScratchMap(std::move(connection));
}

}  // namespace remora::storage
