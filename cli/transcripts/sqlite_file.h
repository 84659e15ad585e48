#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string>

#include "cli/transcripts/value.h"

struct sqlite3;

namespace remora::cli::capture {

// Another program's SQLite database, as it was when it was opened. It is only read.
class SqliteFile {
 public:
  static absl::StatusOr<SqliteFile> Open(const std::filesystem::path& path);

  // Gives `visit` each row as an object of its columns. `argument` is the query's ?1, if it has one.
  absl::Status ForEachRow(const std::string& query, const std::string& argument,
                          absl::FunctionRef<absl::Status(Value row)> visit) const;

 private:
  explicit SqliteFile(sqlite3* handle);
  absl::Status Failure() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace remora::cli::capture
