#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "index-service/search/index/row.h"

namespace remora::search {

// Totals over some rows.
struct Tally {
  size_t rows = 0;
  size_t terms = 0;
  size_t embedded = 0;  // Rows with a vector.
  size_t awaiting = 0;  // Rows that have yet to get one.

  Tally& operator+=(const Tally& other) {
    return *this = {rows + other.rows, terms + other.terms, embedded + other.embedded,
                    awaiting + other.awaiting};
  }
  Tally& operator-=(const Tally& other) {
    return *this = {rows - other.rows, terms - other.terms, embedded - other.embedded,
                    awaiting - other.awaiting};
  }
};

enum class Membership : uint8_t {
  kOutside,
  kMember,
  kNote,  // A member that has a vector, and was stored on its own: not captured, and in no conversation.
};

// The live rows in one query's scope.
struct Selection {
  std::vector<Membership> membership;  // By row, for the whole index.
  std::vector<Tally> by_origin;
  Tally total;
  // Members that are not valid at the time asked about, each with its stand-in: the row of its `supersedes`
  // chain that is. They are searched, and the stand-in is returned in their place.
  absl::flat_hash_map<Row, Row> stand_ins;

  bool Contains(Row row) const { return membership[row] != Membership::kOutside; }
  bool IsNote(Row row) const { return membership[row] == Membership::kNote; }

  // Ascending.
  std::vector<Row> Rows() const {
    std::vector<Row> rows;
    rows.reserve(total.rows);
    for (Row row = 0; row < membership.size(); ++row) {
      if (Contains(row)) rows.push_back(row);
    }
    return rows;
  }
};

}  // namespace remora::search
