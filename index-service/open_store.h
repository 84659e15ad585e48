#pragma once

#include <memory>

#include "common/os/file.h"
#include "common/settings/settings.h"
#include "common/store/store_paths.h"
#include "index-service/storage/database.h"

namespace remora {

// Makes this process the one that has the store's files. AlreadyExists: a service has them.
absl::StatusOr<File> LockStore(const StorePaths& paths);

// The database that DATABASE_URL names, with `paths` for this host's own files.
absl::StatusOr<std::unique_ptr<storage::Database>> OpenPostgresStore(const Settings& settings,
                                                                     const StorePaths& paths);

}  // namespace remora
