#pragma once

#include <memory>
#include <optional>
#include <string>

#include "index-service/storage/connection.h"

namespace remora::storage {

// A map for one job's bookkeeping, which spills to a nameless temporary file: its memory does not grow with
// the job. Keys are grouped in numbered spaces. Not thread-safe.
class ScratchMap {
 public:
  struct Entry {
    int64_t number = 0;
    std::string text;
  };

  static absl::StatusOr<ScratchMap> Create();

  absl::Status Put(int space, std::string_view key, const Entry& entry) {
    return connection_->Run("REPLACE INTO map VALUES ($1, $2, $3, $4)",
                            {space, key, entry.number, entry.text});
  }

  absl::StatusOr<std::optional<Entry>> Find(int space, std::string_view key) {
    return connection_->First("SELECT number, text FROM map WHERE space = $1 AND key = $2", {space, key},
                              Read);
  }

  // By key, until the first failure.
  absl::Status ForEach(int space, absl::FunctionRef<absl::Status(const Entry&)> visit) {
    return connection_->ForEach("SELECT number, text FROM map WHERE space = $1 ORDER BY key", {space},
                                [&](const Row& row) { return visit(Read(row)); });
  }

 private:
  explicit ScratchMap(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
  static Entry Read(const Row& row) { return {row.Integer(0), row.Text(1)}; }

  std::unique_ptr<Connection> connection_;
};

}  // namespace remora::storage
