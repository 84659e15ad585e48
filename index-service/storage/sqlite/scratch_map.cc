#include "index-service/storage/sqlite/scratch_map.h"

#include <utility>

#include "common/status.h"
#include "index-service/storage/sqlite/connection.h"

namespace remora::storage {

absl::StatusOr<ScratchMap> ScratchMap::Create() {
  // To SQLite the empty path means a private database, which gets a file only once it outgrows its cache.
  ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open("", SqliteConnection::Mode::kReadWrite));
  RETURN_IF_ERROR(
      connection->RunScript("PRAGMA journal_mode = OFF; BEGIN;"
                            "CREATE TABLE map (space INTEGER, key TEXT, number INTEGER, text TEXT, "
                            "PRIMARY KEY (space, key)) WITHOUT ROWID"));
  return ScratchMap(std::move(connection));
}

}  // namespace remora::storage
