#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

struct SchemaVersions {
  int64_t stored = 0;
  int64_t expected = 0;
};

// Something that the migrations build, and that the store lacks or defines otherwise.
struct SchemaDrift {
  std::string name;
  std::string kind;   // "table", "index" or "trigger".
  std::string table;  // The table itself, or the one that the index or trigger is on.
  std::string sql;    // What creates it.
  bool missing = false;

  // Whether it can be made again from the other tables.
  bool derived() const { return kind != "table" || name.ends_with("_fts"); }
};

// The highest id that each table has handed out, if any.
using LastIds = std::map<std::string, int64_t>;

// The operations that need engine-specific SQL. Each function takes a connection of this engine, and works in
// its transaction.
// How hard an audit looks. A quick one reads every page and every row, but compares only samples of the
// indexes.
enum class Depth : uint8_t { kQuick, kFull };

class Engine {
 public:
  using Work = absl::FunctionRef<absl::Status()>;

  virtual ~Engine() = default;

  // Runs `work`, which inserts many records, and neither changes nor deletes their text.
  virtual absl::Status InsertInBulk(Connection& connection, Work work) const = 0;
  // Runs `work`, which deletes many of `agent`'s records, and changes no other text.
  virtual absl::Status DeleteInBulk(Connection& connection, std::string_view agent, Work work) const = 0;
  // Runs `work`, which rewrites every table.
  virtual absl::Status RewriteAll(Connection& connection, Work work) const = 0;

  virtual absl::StatusOr<LastIds> ReadLastIds(Connection& connection) const = 0;
  // From now on, each table's new ids are higher than its entry, and than those that it holds.
  virtual absl::Status RaiseLastIds(Connection& connection, const LastIds& ids) const = 0;

  // The checks need only a snapshot, so writers go on meanwhile.
  virtual absl::StatusOr<SchemaVersions> ReadSchemaVersions(Connection& connection) const = 0;
  virtual absl::StatusOr<std::vector<SchemaDrift>> FindSchemaDrift(Connection& connection) const = 0;
  // The first few faults in the engine's own files; none if it knows of none.
  virtual absl::StatusOr<std::vector<std::string>> FindDamage(Connection& connection, Depth depth) const = 0;
  // Whether the substring index can be trusted.
  virtual absl::StatusOr<bool> TextIndexAgrees(Connection& connection, RecordKind kind,
                                               Depth depth) const = 0;

  // Replaces a derived object, and rebuilds the substring index if that depends on it.
  virtual absl::Status Recreate(Connection& connection, const SchemaDrift& drift) const = 0;
  virtual absl::Status RebuildTextIndex(Connection& connection, RecordKind kind) const = 0;
};

}  // namespace remora::storage
