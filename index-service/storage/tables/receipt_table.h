#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

// The result of a write as it is stored, in enough detail to answer a retry. Never holds a memory's text.
//
// A result type lists its stored fields once, as `auto ReceiptFields() { return std::tie(a, b); }`:
//
//   integer, bool, enum        one number; 0 if the receipt has no more
//   struct, std::array         its fields, in place
//   std::vector<int64_t>       all remaining numbers, so it comes last
//   std::optional<struct>      its fields if any numbers remain, so it comes last
//   std::string, path          the text; at most one field is text
//   std::vector<std::string>   the text, a line each
//
// A retry can cross an upgrade, so the order is a stored format. receipts_test.cc pins it.
struct Receipt {
  std::vector<int64_t> numbers;
  std::string text;
};

namespace receipt_internal {

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T>
concept Struct = requires(T value) { value.ReceiptFields(); };

struct Encoder {
  void Field(Number auto value) { receipt.numbers.push_back(static_cast<int64_t>(value)); }
  void Field(Struct auto& value) {
    std::apply([this](auto&... fields) { (this->Field(fields), ...); }, value.ReceiptFields());
  }
  template <size_t N>
  void Field(const std::array<int64_t, N>& values) {
    for (const int64_t value : values) Field(value);
  }
  void Field(const std::vector<int64_t>& values) {
    for (const int64_t value : values) Field(value);
  }
  template <Struct T>
  void Field(std::optional<T>& value) {
    if (value) Field(*value);
  }
  void Field(const std::string& text) { receipt.text = text; }
  void Field(const std::filesystem::path& path) { receipt.text = path.string(); }
  void Field(const std::vector<std::string>& lines);

  Receipt receipt;
};

struct Decoder {
  template <Number T>
  void Field(T& value) {
    value = static_cast<T>(has_more() ? receipt.numbers[next++] : 0);
  }
  void Field(Struct auto& value) {
    std::apply([this](auto&... fields) { (this->Field(fields), ...); }, value.ReceiptFields());
  }
  template <size_t N>
  void Field(std::array<int64_t, N>& values) {
    for (int64_t& value : values) Field(value);
  }
  void Field(std::vector<int64_t>& values) {
    while (has_more()) Field(values.emplace_back());
  }
  template <Struct T>
  void Field(std::optional<T>& value) {
    if (has_more()) Field(value.emplace());
  }
  void Field(std::string& text) const { text = receipt.text; }
  void Field(std::filesystem::path& path) const { path = receipt.text; }
  void Field(std::vector<std::string>& lines) const;

  bool has_more() const { return next < receipt.numbers.size(); }

  const Receipt& receipt;
  size_t next = 0;
};

}  // namespace receipt_internal

template <typename T>
Receipt ToReceipt(T result) {  // NOLINT(performance-unnecessary-value-param): ReceiptFields is not const.
  receipt_internal::Encoder encoder;
  encoder.Field(result);
  return std::move(encoder.receipt);
}

// Fields that `T` does not list keep their defaults.
template <typename T>
T FromReceipt(const Receipt& receipt) {
  T result{};
  receipt_internal::Decoder{receipt}.Field(result);
  return result;
}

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
