#pragma once

#include <memory>
#include <span>

#include "index-service/storage/migration.h"
#include "index-service/storage/sqlite/connection.h"

namespace remora::storage {

// In order of version.
std::span<const SchemaMigration> SqliteMigrations();

// A store in memory, as the migrations build it.
absl::StatusOr<std::unique_ptr<SqliteConnection>> OpenEmptyStore();

}  // namespace remora::storage
