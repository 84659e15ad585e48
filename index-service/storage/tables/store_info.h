#pragma once

#include <optional>
#include <string>

#include "index-service/storage/connection.h"

namespace remora::storage {

// Named values that belong to the store as a whole, such as the embedder that it remembers.
class StoreInfo {
 public:
  explicit StoreInfo(Connection& connection) : connection_(connection) {}

  absl::StatusOr<std::optional<std::string>> Find(std::string_view name) {
    return connection_.First("SELECT value FROM store_info WHERE name = $1", {name},
                             [](const Row& row) { return row.Text(0); });
  }

  absl::Status Put(std::string_view name, std::string_view value) {
    return connection_.Run(
        "INSERT INTO store_info (name, value) VALUES ($1, $2) "
        "ON CONFLICT (name) DO UPDATE SET value = $2 WHERE store_info.value <> $2",
        {name, value});
  }

 private:
  Connection& connection_;
};

}  // namespace remora::storage
