#pragma once

#include <span>
#include <vector>

#include "index-service/storage/engine.h"
#include "index-service/storage/migration.h"

namespace remora::storage {

// In order of version.
std::span<const SchemaMigration> PostgresMigrations();

// The indexes that they create, each described as FindSchemaDrift would report it.
std::vector<SchemaDrift> PostgresIndexes();

}  // namespace remora::storage
