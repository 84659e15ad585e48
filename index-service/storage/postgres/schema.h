#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "index-service/storage/engine.h"

namespace remora::storage {

struct PostgresMigration {
  int64_t version = 0;  // That of the SQLite schema with the same tables, so that backups fit both.
  std::string_view sql;
};

// In order. A released one never changes.
std::span<const PostgresMigration> PostgresMigrations();

// The indexes that they create, each as the drift that its loss would be.
std::vector<SchemaDrift> PostgresIndexes();

}  // namespace remora::storage
