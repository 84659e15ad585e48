// The one list of a record's columns. RecordTable and UndoTable derive their SQL, binding and reading from
// it.
#pragma once

#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>

#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"

namespace remora::storage {

// What undo does to a column of a record that still exists. A removed record gets all its columns back.
enum class OnUndo : uint8_t { kKeep, kRewrite };

// Owns the texts that are built for binding, since a Value only borrows.
using BoundTexts = std::forward_list<std::string>;

template <typename Kind>
struct RecordColumn {
  std::string_view name;
  OnUndo on_undo = OnUndo::kKeep;
  // The value borrows from the record or from the texts.
  Value (*bind)(const Kind&, BoundTexts&) = nullptr;
  // Null for a column that is computed from the record, and never read back.
  void (*read)(const Row&, int column, Kind&) = nullptr;
};

// Every column of the table but `id`, which the database assigns.
template <typename Kind>
std::span<const RecordColumn<Kind>> RecordColumns();
template <>
std::span<const RecordColumn<Memory>> RecordColumns<Memory>();
template <>
std::span<const RecordColumn<Episode>> RecordColumns<Episode>();

// The names of the columns that pass `wanted`, with commas between them.
template <typename Kind, typename Predicate>
std::string ColumnNames(Predicate wanted) {
  std::string names;
  for (const RecordColumn<Kind>& column : RecordColumns<Kind>()) {
    if (wanted(column)) names.append(names.empty() ? "" : ", ").append(column.name);
  }
  return names;
}
template <typename Kind>
std::string ColumnNames() {
  return ColumnNames<Kind>([](const RecordColumn<Kind>& /*column*/) { return true; });
}

// A query whose rows ReadRecord reads.
template <typename Kind>
std::string SelectRecords(std::string_view clauses, std::string_view table_prefix = "") {
  static const std::string names =
      ColumnNames<Kind>([](const RecordColumn<Kind>& column) { return column.read != nullptr; });
  return fmt::format("SELECT id, {} FROM {}{} {}", names, table_prefix, TableOf(Kind::kKind), clauses);
}

template <typename Kind>
Kind ReadRecord(const Row& row) {
  Kind record;
  int place = 0;
  record.id = row.Integer(place++);
  for (const RecordColumn<Kind>& column : RecordColumns<Kind>()) {
    if (column.read != nullptr) column.read(row, place++, record);
  }
  return record;
}

// The column of a record's text. Its TextHash is in the column of that name plus "_hash".
constexpr std::string_view TextColumn(RecordKind kind) {
  return kind == RecordKind::kMemory ? "content" : "summary";
}
int64_t TextHash(std::string_view text);

}  // namespace remora::storage
