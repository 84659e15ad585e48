#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "index-service/storage/migration.h"
#include "index-service/storage/sqlite/connection.h"

namespace remora::storage {

// Opens the store at `path` for writing, creating it if it is missing, and brings it to the last version in
// `migrations`: in one transaction, after copying it to `<path>.v<version>.bak`.
// FailedPrecondition or DataLoss: the file is too new, too old, another program's, or damaged, and was not
// touched.
absl::StatusOr<std::unique_ptr<SqliteConnection>> OpenAndMigrate(const std::filesystem::path& path,
                                                                 std::span<const SchemaMigration> migrations);

}  // namespace remora::storage
