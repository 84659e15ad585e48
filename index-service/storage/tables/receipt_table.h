#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

// What a write came to, in enough detail to answer it again. Never holds a memory's text.
struct Receipt {
  std::vector<int64_t> numbers;
  std::string text;

  int64_t operator[](size_t index) const { return index < numbers.size() ? numbers[index] : 0; }
};

// Receipts by request id. One is written in its write's own transaction, so a client that never saw the
// answer can ask again without the write happening twice.
class ReceiptTable {
 public:
  explicit ReceiptTable(Connection& connection) : connection_(connection) {}

  absl::StatusOr<std::optional<Receipt>> Find(std::string_view request_id);

  // Now and then also drops the receipts that are over a day old.
  absl::Status Put(std::string_view request_id, const Receipt& receipt, absl::Time now);

 private:
  Connection& connection_;
};

}  // namespace remora::storage
