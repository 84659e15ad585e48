#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>

#include "index-service/search/index/row.h"

namespace remora::search {

struct Posting {
  Row row = 0;
  uint32_t count = 1;  // Of the term in the row.

  friend bool operator==(const Posting&, const Posting&) = default;
};

// The rows that hold one term, as variable-length gaps. The low bit of a gap says that a count follows, so
// the usual posting takes one or two bytes, and the list of a rare term allocates nothing.
class PostingList {
 public:
  // Rows must ascend.
  void Append(Posting posting) {
    const bool repeated = posting.count > 1;
    Write(uint64_t{posting.row - last_row_} << 1 | (repeated ? 1 : 0));
    if (repeated) Write(posting.count);
    last_row_ = posting.row;
  }

  std::span<const uint8_t> bytes() const { return {bytes_.data(), bytes_.size()}; }
  size_t HeapBytes() const { return bytes_.capacity() > kInlineBytes ? bytes_.capacity() : 0; }

  // Visits the postings in a list's bytes whose rows are below `rows`. Any bytes are safe to read.
  template <typename Visitor>
  static void ForEach(std::span<const uint8_t> bytes, size_t rows, Visitor visit) {
    uint64_t row = 0;
    const uint8_t* const end = bytes.data() + bytes.size();
    for (const uint8_t* next = bytes.data(); next != end;) {
      const uint64_t gap = Read(next, end);
      row += gap >> 1;
      if (row >= rows) return;
      visit(Posting{static_cast<Row>(row), (gap & 1) ? static_cast<uint32_t>(Read(next, end)) : 1});
    }
  }

 private:
  static constexpr size_t kInlineBytes = 16;

  void Write(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<uint8_t>(value | 0x80));
    bytes_.push_back(static_cast<uint8_t>(value));
  }

  static uint64_t Read(const uint8_t*& next, const uint8_t* end) {
    uint64_t value = 0;
    for (int shift = 0; next != end && shift < 35; shift += 7) {
      const uint8_t byte = *next++;
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  absl::InlinedVector<uint8_t, kInlineBytes> bytes_;
  Row last_row_ = 0;
};

}  // namespace remora::search
