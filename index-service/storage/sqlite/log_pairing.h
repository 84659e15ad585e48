#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <string>

namespace remora::storage {

// Leaves beside `store`, whose file is in `state`, no log but its own. Another database's is renamed to
// `<store>-wal.<random>.aside`, and such a file is taken back when the database that it continues is there.
// Call before SQLite opens the store.
absl::Status PairWithLog(const std::filesystem::path& store, const std::string& state);

}  // namespace remora::storage
