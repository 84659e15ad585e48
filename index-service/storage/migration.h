// Schema versions, which are the same on both engines so that a backup fits either.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "common/status.h"
#include "index-service/storage/connection.h"

namespace remora::storage {

// A script that brings a store to `version`. The first of a list builds the whole schema in an empty store,
// and each later one starts from the version before it. A released one never changes.
struct SchemaMigration {
  int64_t version = 0;
  std::string_view sql;
  absl::Status (*finish)(Connection&) =
      nullptr;  // What SQL cannot do. It runs next, in the same transaction.
};

// Fills the columns and tables that schema 7 adds, on either engine.
absl::Status FillVersion7(Connection& connection);

// FailedPrecondition unless `migrations` can start from `version`, which is 0 for an empty store.
inline absl::Status RequireKnownVersion(std::string_view location, int64_t version,
                                        std::span<const SchemaMigration> migrations) {
  if (version > migrations.back().version) {
    return FailedPrecondition("{} has schema version {}, but this Remora knows only up to {}; upgrade Remora",
                              location, version, migrations.back().version);
  }
  if (version != 0 && version < migrations.front().version) {
    return FailedPrecondition(
        "{} has schema version {}, but this Remora reads only {} and later; run `remora export` with the "
        "build that wrote it, and import the result into a new store",
        location, version, migrations.front().version);
  }
  return absl::OkStatus();
}

}  // namespace remora::storage
