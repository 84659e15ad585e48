// The health checks and repairs of an SQLite store.
#include "index-service/storage/sqlite/engine.h"

#include <absl/strings/ascii.h>

#include "common/hash.h"
#include "index-service/storage/read_columns.h"
#include "index-service/storage/records.h"
#include "index-service/storage/sqlite/connection.h"
#include "index-service/storage/sqlite/schema.h"
#include "index-service/storage/sqlite/text_index.h"

namespace remora::storage {
namespace {

constexpr size_t kBytesIndexedAtOnce = 1U << 20U;

// A sum over the index's pairs of trigram and row, so that the sums of parts add up to that of the whole.
absl::StatusOr<uint64_t> SumOfPostings(Connection& connection, std::string_view table) {
  RETURN_IF_ERROR(connection.Run(fmt::format(
      "CREATE VIRTUAL TABLE IF NOT EXISTS temp.{0}_postings USING fts5vocab (main, {0}_fts, instance)",
      table)));
  uint64_t sum = 0;
  std::string posting;
  RETURN_IF_ERROR(
      connection.Query(fmt::format("SELECT doc, term FROM temp.{}_postings", table), {}, [&](const Row& row) {
        const int64_t id = row.Integer(0);
        posting.assign(reinterpret_cast<const char*>(&id), sizeof(id)).append(row.Bytes(1));
        sum += StableHash(posting);
        return true;
      }));
  return sum;
}

// What that sum should be. The records pass through an index in memory, a few at a time, so the tokenizer is
// SQLite's own. FTS5's `integrity-check` would do the same, but holds the writer from start to end.
absl::StatusOr<uint64_t> SumOfRecords(Connection& connection, RecordKind kind) {
  const std::string_view table = TableOf(kind);
  const std::string_view columns = IndexedColumns(kind);
  const std::string insert = fmt::format("INSERT INTO {}_fts (rowid, {}) VALUES ($1, {})", table, columns,
                                         kind == RecordKind::kMemory ? "$2" : "$2, $3");
  ASSIGN_OR_RETURN(const auto scratch, OpenEmptyStore());
  uint64_t sum = 0;
  size_t bytes = 0;
  const auto drain = [&]() -> absl::Status {
    RETURN_IF_ERROR(scratch->Run("COMMIT"));
    ASSIGN_OR_RETURN(const uint64_t part, SumOfPostings(*scratch, table));
    sum += part;
    bytes = 0;
    return scratch->RunScript(
        fmt::format("INSERT INTO {0}_fts ({0}_fts) VALUES ('delete-all'); BEGIN", table));
  };
  RETURN_IF_ERROR(scratch->Run("BEGIN"));
  RETURN_IF_ERROR(connection.ForEach(fmt::format("SELECT id, {}, '' FROM {} ORDER BY id", columns, table), {},
                                     [&](const Row& row) {
                                       int64_t id = 0;
                                       std::string_view text;
                                       std::string_view keywords;
                                       ReadColumns(row, id, text, keywords);
                                       RETURN_IF_ERROR(scratch->Run(insert, {id, text, keywords}));
                                       bytes += text.size() + keywords.size();
                                       return bytes < kBytesIndexedAtOnce ? absl::OkStatus() : drain();
                                     }));
  RETURN_IF_ERROR(drain());
  return sum;
}

// Calls `visit` with each trigram of `text` that is three ASCII letters or spaces, folded, as a number of 15
// bits.
template <typename Visit>
void ForEachPlainTrigram(std::string_view text, Visit visit) {
  unsigned trigram = 0;
  int run = 0;
  for (const char symbol : text) {
    run = symbol == ' ' || absl::ascii_isalpha(static_cast<unsigned char>(symbol)) ? run + 1 : 0;
    trigram = (trigram << 5U | (static_cast<unsigned char>(symbol) & 31U)) & 0x7FFFU;
    if (run >= 3) visit(trigram);
  }
}

// Whether the index has exactly the right rows for the commonest trigrams, of which nearly every row has
// some. A mismatch proves nothing, since the tokenizer also folds other characters to these.
absl::StatusOr<bool> SampleAgrees(Connection& connection, RecordKind kind) {
  constexpr size_t kSampled = 32;
  struct Holders {
    int64_t count = 0;
    int64_t sum = 0;  // Of their ids.
    int64_t last = 0;
    unsigned trigram = 0;
  };
  std::vector<Holders> all(size_t{1} << 15U);
  int64_t rows = 0;
  RETURN_IF_ERROR(connection.Query(
      fmt::format("SELECT id, {}, '' FROM {}", IndexedColumns(kind), TableOf(kind)), {}, [&](const Row& row) {
        const int64_t id = row.Integer(0);
        for (const int column : {1, 2}) {
          ForEachPlainTrigram(row.Bytes(column), [&](unsigned trigram) {
            if (Holders& holders = all[trigram]; holders.last != id)
              holders = {holders.count + 1, holders.sum + id, id, trigram};
          });
        }
        ++rows;
        return true;
      }));
  std::ranges::partial_sort(all, all.begin() + kSampled, std::greater(), &Holders::count);
  if (all[kSampled - 1].count <= rows / 32) return false;  // Too few are in this script.
  for (const Holders& holders : std::span(all).first(kSampled)) {
    std::string query = "\"";
    for (const unsigned shift : {10U, 5U, 0U})
      query += " abcdefghijklmnopqrstuvwxyz"[(holders.trigram >> shift) & 31U];
    ASSIGN_OR_RETURN(
        const auto indexed,
        connection.First(
            fmt::format("SELECT count(*), sum(rowid) FROM {0}_fts WHERE {0}_fts MATCH $1", TableOf(kind)),
            {query += '"'}, [](const Row& row) { return std::pair(row.Integer(0), row.Integer(1)); }));
    if (indexed != std::pair(holders.count, holders.sum)) return false;
  }
  return true;
}

absl::StatusOr<std::optional<std::string>> DefinitionOf(Connection& connection, std::string_view name) {
  return connection.First("SELECT sql FROM sqlite_schema WHERE name = $1", {name},
                          [](const Row& row) { return row.Text(0); });
}

// A definition without its comments and white space. SQLite keeps a definition as it was typed, and stores of
// one version differ in layout: a column may have come with its table, or by ALTER TABLE.
std::string WithoutLayout(std::string_view sql) {
  std::string kept;
  bool in_string = false;
  bool in_comment = false;
  for (; !sql.empty(); sql.remove_prefix(1)) {
    const char next = sql.front();
    in_comment = in_comment ? next != '\n' : !in_string && sql.starts_with("--");
    if (in_comment) continue;
    if (next == '\'') in_string = !in_string;
    if (in_string || !absl::ascii_isspace(static_cast<unsigned char>(next))) kept += next;
  }
  return kept;
}

}  // namespace

absl::StatusOr<SchemaVersions> SqliteEngine::ReadSchemaVersions(Connection& connection) const {
  ASSIGN_OR_RETURN(const int64_t stored, connection.Number("PRAGMA user_version"));
  return SchemaVersions{stored, SqliteMigrations().back().version};
}

absl::StatusOr<std::vector<SchemaDrift>> SqliteEngine::FindSchemaDrift(Connection& connection) const {
  ASSIGN_OR_RETURN(const auto reference, OpenEmptyStore());
  std::vector<SchemaDrift> drifts;
  // What SQLite and FTS5 create for themselves may differ between their versions.
  RETURN_IF_ERROR(reference->ForEach(
      "SELECT name, type, tbl_name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' "
      "AND NOT (type = 'table' AND name GLOB '*_fts_*') ORDER BY rowid",
      {}, [&](const Row& row) -> absl::Status {
        ASSIGN_OR_RETURN(const std::optional<std::string> sql, DefinitionOf(connection, row.Bytes(0)));
        if (!sql || WithoutLayout(*sql) != WithoutLayout(row.Bytes(3)))
          drifts.push_back({row.Text(0), row.Text(1), row.Text(2), row.Text(3), !sql});
        return absl::OkStatus();
      }));
  return drifts;
}

absl::Status SqliteEngine::Recreate(Connection& connection, const SchemaDrift& drift) const {
  if (!drift.derived()) return FailedPrecondition("{} holds data that cannot be made again", drift.name);
  RETURN_IF_ERROR(connection.Run(fmt::format("DROP {} IF EXISTS {}", drift.kind, drift.name)));
  RETURN_IF_ERROR(connection.Run(drift.sql));
  for (const RecordKind kind : kRecordKinds) {
    if (drift.name.starts_with(fmt::format("{}_fts", TableOf(kind))))
      return RebuildTextIndex(connection, kind);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> SqliteEngine::FindDamage(Connection& connection, Depth depth) const {
  RETURN_IF_ERROR(connection.Run("PRAGMA shrink_memory"));  // Drops cached pages, so that the disk is read.
  std::vector<std::string> faults;
  const absl::Status status = connection.Query(
      depth == Depth::kFull ? "PRAGMA main.integrity_check(5)" : "PRAGMA main.quick_check(5)", {},
      [&](const Row& row) {
        if (row.Bytes(0) != "ok") faults.push_back(row.Text(0));
        return true;
      });
  if (!absl::IsDataLoss(status)) RETURN_IF_ERROR(status);
  if (!status.ok()) faults.emplace_back(Message(status));
  return faults;
}

absl::StatusOr<bool> SqliteEngine::TextIndexAgrees(Connection& connection, RecordKind kind,
                                                   Depth depth) const {
  ASSIGN_OR_RETURN(const auto definition, DefinitionOf(connection, fmt::format("{}_fts", TableOf(kind))));
  if (!definition) return false;
  if (depth == Depth::kQuick && SampleAgrees(connection, kind).value_or(false)) return true;
  const absl::StatusOr<uint64_t> indexed = SumOfPostings(connection, TableOf(kind));
  if (absl::IsDataLoss(indexed.status())) return false;
  RETURN_IF_ERROR(indexed.status());
  ASSIGN_OR_RETURN(const uint64_t expected, SumOfRecords(connection, kind));
  return *indexed == expected;
}

absl::Status SqliteEngine::RebuildTextIndex(Connection& connection, RecordKind kind) const {
  return connection.Run(fmt::format("INSERT INTO {0}_fts ({0}_fts) VALUES ('rebuild')", TableOf(kind)));
}

}  // namespace remora::storage
