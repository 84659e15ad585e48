#pragma once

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

}  // namespace remora::search
