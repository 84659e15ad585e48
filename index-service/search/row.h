#pragma once

#include <absl/container/flat_hash_map.h>
#include <cstdint>
#include <limits>
#include <vector>

namespace remora::search {

// A record's position in every part of an index. Rows are only appended: an edit retires one row and adds
// another, and compaction closes the gaps. So a row's number reflects history, and no score may depend on it.
using Row = uint32_t;
inline constexpr Row kNoRow = std::numeric_limits<Row>::max();

// For each row before a compaction, its number afterwards, or kNoRow. The order is kept.
using Renumbering = std::vector<Row>;

// The live rows in one query's scope.
struct Selection {
  std::vector<Row> rows;        // Ascending.
  std::vector<uint8_t> member;  // By row, for the whole index.
  // Members that do not hold at the time asked about, each with the row of its chain that does. They are
  // searched, and that row is returned in their place.
  absl::flat_hash_map<Row, Row> stand_ins;

  bool Contains(Row row) const { return member[row] != 0; }
};

}  // namespace remora::search
