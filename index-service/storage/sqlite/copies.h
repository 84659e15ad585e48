// Whole databases on their way into and out of a store.
#pragma once

#include <absl/functional/function_ref.h>

#include <filesystem>
#include <memory>

#include "common/store/sqlite_files.h"
#include "index-service/storage/connection.h"
#include "index-service/storage/database.h"

namespace remora::storage {

// A database in a private folder beside the store, which the destructor removes.
class StagedDatabase {
 public:
  explicit StagedDatabase(const std::filesystem::path& store);
  ~StagedDatabase();
  StagedDatabase(const StagedDatabase&) = delete;
  StagedDatabase& operator=(const StagedDatabase&) = delete;

  // Removes those that a crash left. Only for the holder of the store's lock, before it stages any.
  static void RemoveLeftovers(const std::filesystem::path& store);

  absl::Status Append(const DatabaseChunk& chunk) const;
  // Has `write` create the file.
  absl::Status Fill(absl::FunctionRef<absl::Status(const std::filesystem::path&)> write) const;

  absl::StatusOr<std::unique_ptr<Connection>> OpenToRead() const;
  // Checks that it is a sound backup, and brings it to the current schema.
  absl::StatusOr<std::unique_ptr<Connection>> OpenBackup() const;

  // Turns a failure to read it into InvalidArgument, without the staged path. A full disk stays what it is.
  absl::Status BlameSender(const absl::Status& status) const;

  std::filesystem::path path() const { return folder_ / "database"; }

 private:
  const std::filesystem::path folder_;
};

// Makes `target`, atomically, a backup of whatever `source` sees, on any engine.
absl::Status WriteBackup(Connection& source, const std::filesystem::path& target);

// Writes what `store` last committed to `target`, compact, in one file, and atomically. Holds up no writer.
absl::Status CopyStore(const std::filesystem::path& store, const std::filesystem::path& target);

}  // namespace remora::storage
