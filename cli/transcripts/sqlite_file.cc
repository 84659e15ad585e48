#include "cli/transcripts/sqlite_file.h"

#include <sqlite3.h>

#include <nlohmann/json.hpp>

#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

client::Json RowOf(sqlite3_stmt* statement) {
  client::Json row = client::Json::object();
  for (int i = 0; i < sqlite3_column_count(statement); ++i) {
    client::Json& cell = row[sqlite3_column_name(statement, i)];
    if (sqlite3_column_type(statement, i) == SQLITE_INTEGER) {
      cell = sqlite3_column_int64(statement, i);
    } else if (const void* const bytes = sqlite3_column_blob(statement, i)) {
      cell = utf8::Repair(
          {static_cast<const char*>(bytes), static_cast<size_t>(sqlite3_column_bytes(statement, i))});
    }
  }
  return row;
}

}  // namespace

SqliteFile::SqliteFile(sqlite3* handle) : handle_(handle, sqlite3_close) {}

absl::Status SqliteFile::Failure() const {
  return DataLoss("the database cannot be read: {}", sqlite3_errmsg(handle_.get()));
}

absl::StatusOr<SqliteFile> SqliteFile::Open(const std::filesystem::path& path) {
  constexpr int kPatienceMs = 5000;
  sqlite3* handle = nullptr;
  const int opened = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READONLY, nullptr);
  SqliteFile file(handle);
  if (opened != SQLITE_OK || sqlite3_busy_timeout(handle, kPatienceMs) != SQLITE_OK ||
      sqlite3_exec(handle, "BEGIN", nullptr, nullptr, nullptr) != SQLITE_OK) {
    return file.Failure();
  }
  return file;
}

absl::Status SqliteFile::ForEachRow(const std::string& query, const std::string& argument,
                                    absl::FunctionRef<absl::Status(Value row)> visit) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), query.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    return Failure();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  sqlite3_bind_text(statement, 1, argument.c_str(), -1, nullptr);
  int step = sqlite3_step(statement);
  for (; step == SQLITE_ROW; step = sqlite3_step(statement)) {
    const client::Json row = RowOf(statement);
    RETURN_IF_ERROR(visit(Value(row)));
  }
  return step == SQLITE_DONE ? absl::OkStatus() : Failure();
}

}  // namespace remora::cli::capture
