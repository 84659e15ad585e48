#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "index-service/search/index/posting_list.h"
#include "index-service/search/index/row.h"
#include "index-service/search/index/selection.h"

namespace remora::search {

class ArchiveReader;
class ArchiveWriter;

// The inverted index. It keeps a 64-bit hash of each term and no text, so that a store full of unique
// identifiers stays small. Among two million terms, the chance that any two collide is one in ten million.
//
// Most of a large one is frozen in three flat arrays, which copies share and a snapshot holds as they are.
// Newer rows go to a hash table, which is merged into those once it has grown.
class WordIndex {
 public:
  // The rows that hold one term, the retired too. Valid until the index changes.
  struct Holders {
    std::span<const uint8_t> frozen;
    std::span<const uint8_t> fresh;
    size_t rows = 0;

    size_t bytes() const { return frozen.size() + fresh.size(); }

    // Ascending.
    template <typename Visitor>
    void ForEach(Visitor visit) const {
      PostingList::ForEach(frozen, rows, visit);
      PostingList::ForEach(fresh, rows, visit);
    }
  };

  // Indexes the next row, and returns its length.
  uint32_t Append(std::string_view text);

  void Compact(const Renumbering& renumbering);

  Holders Find(std::string_view key) const;

  // The selected rows that hold the term with this key, ascending.
  std::vector<Posting> Postings(std::string_view key, const Selection& selection) const;

  // The number of terms in a row. A compound does not count, since its parts do.
  uint32_t Length(Row row) const { return lengths_[row]; }

  size_t size() const { return lengths_.size(); }
  size_t MemoryBytes() const;

  // Only an index that has just been compacted may be written.
  void Write(ArchiveWriter& archive) const;
  static WordIndex Read(ArchiveReader& archive);

 private:
  struct Frozen {
    std::span<const uint64_t> hashes;  // Ascending.
    std::span<const uint64_t> ends;    // Of each one's list, in `bytes`.
    std::span<const uint8_t> bytes;
    std::shared_ptr<const void> owner;

    std::span<const uint8_t> List(size_t number) const {
      return bytes.first(ends[number]).subspan(number == 0 ? 0 : ends[number - 1]);
    }
  };

  Frozen frozen_;
  absl::flat_hash_map<uint64_t, uint32_t> list_numbers_;
  std::deque<PostingList> lists_;  // Beside the table, whose empty slots would otherwise be this wide.
  std::vector<uint32_t> lengths_;
  size_t posting_bytes_ = 0;
};

}  // namespace remora::search
