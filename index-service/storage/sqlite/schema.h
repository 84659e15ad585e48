#pragma once

#include <span>
#include <string_view>
#include "index-service/storage/sqlite/connection.h"

namespace remora::storage {

// The scripts that build the schema: element N takes a store from version N to N + 1. A released script
// never changes.
std::span<const std::string_view> SqliteMigrations();

// A store in memory, as the migrations build it.
absl::StatusOr<std::unique_ptr<SqliteConnection>> OpenEmptyStore();

}  // namespace remora::storage
