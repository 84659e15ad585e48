#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "index-service/search/posting_list.h"
#include "index-service/search/row.h"

namespace remora::search {

// The inverted index. It keeps a 64-bit hash of each term and no text, so that a store full of unique
// identifiers stays small. Among two million terms, the chance that any two collide is one in ten million.
class WordIndex {
 public:
  // Indexes the next row.
  void Append(std::string_view text);

  void Compact(const Renumbering& renumbering);

  // The selected rows that hold the term with this key, ascending.
  std::vector<Posting> Postings(std::string_view key, const Selection& selection) const;

  // Of all rows, the retired too; null if none holds the term.
  const PostingList* Find(std::string_view key) const;

  // The number of terms in a row. A compound does not count, since its parts do.
  uint32_t Length(Row row) const { return lengths_[row]; }

  size_t MemoryBytes() const;

 private:
  absl::flat_hash_map<uint64_t, uint32_t> list_numbers_;
  std::deque<PostingList> lists_;  // Beside the table, whose empty slots would otherwise be this wide.
  std::vector<uint32_t> lengths_;
  size_t posting_bytes_ = 0;
};

}  // namespace remora::search
