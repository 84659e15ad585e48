#include "index-service/storage/tables/receipt_table.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "common/hash.h"

namespace remora::storage {
namespace {

constexpr uint64_t kPruneOneIn = 1024;

Receipt ReadReceipt(const Row& row) {
  Receipt receipt{.text = row.Text(1)};
  for (const absl::string_view word : absl::StrSplit(row.Text(0), ' ')) {
    if (int64_t number = 0; absl::SimpleAtoi(word, &number)) receipt.numbers.push_back(number);
  }
  return receipt;
}

}  // namespace

void receipt_internal::Encoder::Field(const std::vector<std::string>& lines) {
  receipt.text = absl::StrJoin(lines, "\n");
}

void receipt_internal::Decoder::Field(std::vector<std::string>& lines) const {
  lines = absl::StrSplit(receipt.text, '\n', absl::SkipEmpty());
}

absl::StatusOr<std::optional<Receipt>> ReceiptTable::Find(std::string_view request_id) {
  // The first attempt may still be running, on another host.
  RETURN_IF_ERROR(connection_.Exclude(fmt::format("request {}", request_id)));
  return connection_.First("SELECT numbers, text FROM receipts WHERE request_id = $1", {request_id},
                           ReadReceipt);
}

absl::Status ReceiptTable::Put(std::string_view request_id, const Receipt& receipt, absl::Time now) {
  if (StableHash(request_id) % kPruneOneIn == 0) {
    RETURN_IF_ERROR(connection_.Exclude("old receipts"));
    RETURN_IF_ERROR(connection_.Run("DELETE FROM receipts WHERE created_us < $1", {now - absl::Hours(24)}));
  }
  return connection_.Run(
      "INSERT INTO receipts (request_id, created_us, numbers, text) VALUES ($1, $2, $3, $4)",
      {request_id, now, absl::StrJoin(receipt.numbers, " "), receipt.text});
}

}  // namespace remora::storage
