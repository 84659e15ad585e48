#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "index-service/storage/database.h"

namespace remora::storage {

struct PostgresOptions {
  std::string url;
  size_t connections = 16;           // Further transactions wait for one.
  std::filesystem::path local_path;  // What this host's own files are named after.
};

// Connects, and creates or migrates the tables. Later, lost connections are made again as they are needed.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgresDatabase(PostgresOptions options);

}  // namespace remora::storage
