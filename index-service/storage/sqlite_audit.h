// Whether an SQLite store is sound. The checks need only a snapshot, so writers go on meanwhile.
#pragma once

#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

struct SchemaVersions {
  int64_t stored = 0;
  int64_t expected = 0;
};
absl::StatusOr<SchemaVersions> ReadSchemaVersions(Connection& connection);

// Something that the migrations build, and that the store lacks or defines otherwise.
struct SchemaDrift {
  std::string name;
  std::string kind;   // "table", "index" or "trigger".
  std::string table;  // The one that it is, or belongs to.
  std::string sql;    // What creates it.
  bool missing = false;

  // Whether it can be made again from the other tables.
  bool derived() const { return kind != "table" || name.ends_with("_fts"); }
};
absl::StatusOr<std::vector<SchemaDrift>> FindSchemaDrift(Connection& connection);

// Replaces a derived object, and rebuilds the text index that depends on it.
absl::Status Recreate(Connection& connection, const SchemaDrift& drift);

// The first few faults that SQLite finds in the file; none if it is sound.
absl::StatusOr<std::vector<std::string>> FindFileDamage(Connection& connection);

// Whether the trigram index holds exactly the trigrams of the records.
absl::StatusOr<bool> TextIndexAgrees(Connection& connection, RecordKind kind);
absl::Status RebuildTextIndex(Connection& connection, RecordKind kind);

}  // namespace remora::storage
