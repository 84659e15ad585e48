// Reads a row's columns into variables, whose types say how.
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "index-service/storage/connection.h"

namespace remora::storage {

template <typename Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
void ReadColumn(const Row& row, int column, Number& target) {
  target = static_cast<Number>(row.Integer(column));
}
inline void ReadColumn(const Row& row, int column, absl::Time& target) { target = row.Time(column); }
inline void ReadColumn(const Row& row, int column, std::string& target) { target = row.Bytes(column); }
// The view is valid only as long as the row.
inline void ReadColumn(const Row& row, int column, std::string_view& target) { target = row.Bytes(column); }

template <typename T>
void ReadColumn(const Row& row, int column, std::optional<T>& target) {
  if (row.IsNull(column)) {
    target.reset();
  } else {
    ReadColumn(row, column, target.emplace());
  }
}

// `targets` are in the order of the SELECT.
template <typename... T>
void ReadColumns(const Row& row, T&... targets) {
  int column = 0;
  (ReadColumn(row, column++, targets), ...);
}

}  // namespace remora::storage
