#include "index-service/storage/postgres/engine.h"

#include "index-service/storage/postgres/schema.h"
#include "index-service/storage/records.h"
#include "index-service/storage/sqlite/whole_store.h"

namespace remora::storage {
namespace {

// Each table that makes its own ids, with its sequence.
absl::StatusOr<std::vector<std::pair<std::string, std::string>>> Sequences() {
  ASSIGN_OR_RETURN(const std::vector<TableShape> tables, AllTables());
  std::vector<std::pair<std::string, std::string>> sequences;
  for (const TableShape& table : tables) {
    if (table.columns.front().name == "id") sequences.emplace_back(table.name, table.name + "_id_seq");
  }
  return sequences;
}

absl::StatusOr<std::vector<TableShape::Column>> ColumnsOf(Connection& connection, std::string_view table) {
  return connection.All(
      "SELECT attname, CASE atttypid WHEN 'bigint'::regtype THEN 'INTEGER' WHEN 'text'::regtype THEN 'TEXT' "
      "WHEN 'bytea'::regtype THEN 'BLOB' END FROM pg_attribute "
      "WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
      {table}, [](const Row& row) { return TableShape::Column{row.Text(0), row.Text(1)}; });
}

// nullopt if there is no such index.
absl::StatusOr<std::optional<bool>> IsValid(Connection& connection, std::string_view index) {
  return connection.First("SELECT indisvalid AND indisready FROM pg_index WHERE indexrelid = to_regclass($1)",
                          {index}, [](const Row& row) { return row.Flag(0); });
}

std::string TextIndexOf(RecordKind kind) { return fmt::format("{}_by_trigram", TableOf(kind)); }

}  // namespace

absl::Status PostgresEngine::InsertInBulk(Connection& /*connection*/, Work work) const { return work(); }

absl::Status PostgresEngine::DeleteInBulk(Connection& /*connection*/, std::string_view /*agent*/,
                                          Work work) const {
  return work();
}

absl::Status PostgresEngine::RewriteAll(Connection& connection, Work work) const {
  RETURN_IF_ERROR(work());
  ASSIGN_OR_RETURN(const std::vector<TableShape> tables, AllTables());
  for (const TableShape& table : tables) RETURN_IF_ERROR(connection.Run("ANALYZE " + table.name));
  return absl::OkStatus();
}

absl::StatusOr<LastIds> PostgresEngine::ReadLastIds(Connection& connection) const {
  ASSIGN_OR_RETURN(const auto sequences, Sequences());
  LastIds ids;
  for (const auto& [table, sequence] : sequences) {
    ASSIGN_OR_RETURN(const int64_t id,
                     connection.Number(fmt::format("SELECT last_value FROM {} WHERE is_called", sequence)));
    if (id > 0) ids[table] = id;
  }
  return ids;
}

absl::Status PostgresEngine::RaiseLastIds(Connection& connection, const LastIds& ids) const {
  ASSIGN_OR_RETURN(LastIds own, ReadLastIds(connection));
  ASSIGN_OR_RETURN(const auto sequences, Sequences());
  for (const auto& [table, sequence] : sequences) {
    ASSIGN_OR_RETURN(int64_t last, connection.Number("SELECT max(id) FROM " + table));
    if (const auto given = ids.find(table); given != ids.end()) last = std::max(last, given->second);
    if (last > own[table])
      RETURN_IF_ERROR(connection.Run("SELECT setval($1::regclass, $2)", {sequence, last}));
  }
  return absl::OkStatus();
}

absl::StatusOr<SchemaVersions> PostgresEngine::ReadSchemaVersions(Connection& connection) const {
  ASSIGN_OR_RETURN(const int64_t stored, connection.Number("SELECT version FROM remora_schema"));
  return SchemaVersions{stored, PostgresMigrations().back().version};
}

absl::StatusOr<std::vector<SchemaDrift>> PostgresEngine::FindSchemaDrift(Connection& connection) const {
  std::vector<SchemaDrift> drifts;
  ASSIGN_OR_RETURN(const std::vector<TableShape> tables, AllTables());
  for (const TableShape& table : tables) {
    ASSIGN_OR_RETURN(const auto columns, ColumnsOf(connection, table.name));
    if (columns != table.columns)
      drifts.push_back(
          {.name = table.name, .kind = "table", .table = table.name, .missing = columns.empty()});
  }
  for (SchemaDrift& index : PostgresIndexes()) {
    ASSIGN_OR_RETURN(const std::optional<bool> valid, IsValid(connection, index.name));
    index.missing = !valid;
    if (!valid.value_or(false)) drifts.push_back(std::move(index));
  }
  return drifts;
}

// The server checks each page as it reads it, if it keeps checksums.
absl::StatusOr<std::vector<std::string>> PostgresEngine::FindDamage(Connection& connection,
                                                                    Depth /*depth*/) const {
  return connection.All(
      "SELECT 'pages that failed their checksum: ' || checksum_failures FROM pg_stat_database "
      "WHERE datname = current_database() AND checksum_failures > 0",
      {}, [](const Row& row) { return row.Text(0); });
}

absl::StatusOr<bool> PostgresEngine::TextIndexAgrees(Connection& connection, RecordKind kind,
                                                     Depth /*depth*/) const {
  ASSIGN_OR_RETURN(const std::optional<bool> valid, IsValid(connection, TextIndexOf(kind)));
  return valid.value_or(false);
}

absl::Status PostgresEngine::Recreate(Connection& connection, const SchemaDrift& drift) const {
  if (!drift.derived()) return FailedPrecondition("{} holds data that cannot be made again", drift.name);
  RETURN_IF_ERROR(connection.Run("DROP INDEX IF EXISTS " + drift.name));
  return connection.Run(drift.sql);
}

absl::Status PostgresEngine::RebuildTextIndex(Connection& connection, RecordKind kind) const {
  const std::vector<SchemaDrift> indexes = PostgresIndexes();
  return Recreate(connection, *std::ranges::find(indexes, TextIndexOf(kind), &SchemaDrift::name));
}

}  // namespace remora::storage
