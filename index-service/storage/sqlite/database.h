#pragma once

#include <filesystem>
#include <memory>

#include "index-service/storage/database.h"

namespace remora::storage {

// Opens, creates or upgrades the store at `path`, as OpenAndMigrate describes. The caller holds the
// store's lock, so this is the only writer. The file alone holds every write from about a second after it,
// and from when the result is destroyed.
absl::StatusOr<std::unique_ptr<Database>> OpenSqliteDatabase(const std::filesystem::path& path);

}  // namespace remora::storage
