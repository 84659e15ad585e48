// The whole of a store, table by table: copying it and comparing it, between any two engines.
#pragma once

#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

struct TableShape {
  struct Column {
    std::string name;
    std::string type;  // INTEGER, TEXT or BLOB.

    friend bool operator==(const Column&, const Column&) = default;
  };

  std::string name;
  std::vector<Column> columns;
};

// The tables of the current schema, by name, without the engine's own.
absl::StatusOr<std::vector<TableShape>> AllTables();

enum class Contents : uint8_t {
  kEverything,
  // What belongs to the installation stays as it is: its settings, receipts and pauses. Tasks get new ids, so
  // that a task that is running now cannot mark a restored one as done.
  kData,
};

// Replaces what `target` holds with what `source` does. Ids go on from the higher of the two stores' last
// ones.
absl::Status ReplaceContents(Connection& target, Connection& source, Contents contents);

// DataLoss, naming a table, unless the two hold the same rows.
absl::Status RequireSameContents(Connection& a, Connection& b);

}  // namespace remora::storage
