#pragma once

#include <absl/container/flat_hash_map.h>

#include <filesystem>
#include <memory>
#include <string>

#include "index-service/storage/connection.h"

struct sqlite3;       // NOLINT(readability-identifier-naming): SQLite's own.
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace remora::storage {

// One SQLite connection, with its statements prepared once. Not thread-safe.
class SqliteConnection final : public Connection {
 public:
  enum class Mode : uint8_t { kReadOnly, kReadWrite };

  // Opening creates and changes nothing.
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::filesystem::path& path, Mode mode);
  ~SqliteConnection() override;
  SqliteConnection(const SqliteConnection&) = delete;
  SqliteConnection& operator=(const SqliteConnection&) = delete;

  const Engine& engine() const override;
  // There is only ever one writer.
  absl::Status Exclude(std::string_view /*subject*/) override { return absl::OkStatus(); }
  absl::Status ExcludeAll() override { return absl::OkStatus(); }
  absl::Status Query(std::string_view sql, const Values& arguments, Visitor<const Row&> visit) override;
  absl::StatusOr<int64_t> Change(std::string_view sql, const Values& arguments) override;
  absl::StatusOr<int64_t> Insert(std::string_view sql, const Values& arguments) override;
  absl::Status ProposeContaining(RecordKind kind, std::string_view agent, std::string_view fragment,
                                 Visitor<int64_t> visit) override;

  // Runs any number of statements that take no arguments.
  absl::Status RunScript(const std::string& sql);

  // Leaves every checkpoint to the caller. Closing then keeps the -wal and -shm files as they are, too:
  // nothing can be read without the -shm file, and a full disk has no room for a new one.
  absl::Status TakeOverCheckpoints();
  // The size of the log after this connection's last commit, once checkpoints have been taken over.
  int log_pages() const { return log_pages_; }

  // SQLite ends a transaction by itself after some errors.
  bool InTransaction() const;

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

  SqliteConnection(sqlite3* handle, std::filesystem::path path) : handle_(handle), path_(std::move(path)) {}
  absl::Status Check(int code) const;
  absl::Status Bind(sqlite3_stmt* statement, const Values& arguments) const;

  sqlite3* handle_;
  std::filesystem::path path_;
  int log_pages_ = 0;
  // A statement is null here while it runs, so that a visitor can run the same SQL.
  absl::flat_hash_map<std::string, Statement> statements_;
};

}  // namespace remora::storage
