#include "index-service/search/index/word_index.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/hash.h"
#include "index-service/search/index/archive.h"
#include "index-service/search/index/footprint.h"
#include "index-service/text/terms.h"

namespace remora::search {
namespace {

// The hash table is merged into the frozen arrays at this many terms, or at a third of the frozen terms. A
// term takes three times the room in the table.
constexpr size_t kLeastFrozen = 65536;

struct Arrays {
  std::vector<uint64_t> hashes;
  std::vector<uint64_t> ends;
  std::vector<uint8_t> bytes;

  void Add(uint64_t hash, const WordIndex::Holders& holders, const Renumbering& renumbering) {
    PostingList kept;
    holders.ForEach([&](Posting posting) {
      if (const Row row = renumbering[posting.row]; row != kNoRow) kept.Append({row, posting.count});
    });
    if (kept.bytes().empty()) return;
    bytes.insert(bytes.end(), kept.bytes().begin(), kept.bytes().end());
    hashes.push_back(hash);
    ends.push_back(bytes.size());
  }
};

}  // namespace

uint32_t WordIndex::Append(std::string_view text) {
  const auto row = static_cast<Row>(lengths_.size());
  std::vector<uint64_t> hashes;
  uint32_t length = 0;
  text::ForEachTerm(text, [&](const text::Term& term) {
    hashes.push_back(StableHash(term.key));
    if (term.kind != text::TermKind::kCompound) ++length;
  });
  lengths_.push_back(length);

  std::ranges::sort(hashes);
  for (auto first = hashes.begin(); first != hashes.end();) {
    const auto last = std::find_if(first, hashes.end(), [&](uint64_t hash) { return hash != *first; });
    const auto [entry, is_new] = list_numbers_.try_emplace(*first, lists_.size());
    PostingList& list = is_new ? lists_.emplace_back() : lists_[entry->second];
    posting_bytes_ -= list.HeapBytes();
    list.Append({row, static_cast<uint32_t>(last - first)});
    posting_bytes_ += list.HeapBytes();
    first = last;
  }
  if (lists_.size() >= std::max(kLeastFrozen, frozen_.hashes.size() / 3)) {
    Renumbering unchanged(size());
    std::iota(unchanged.begin(), unchanged.end(), 0);
    Compact(unchanged);
  }
  return length;
}

void WordIndex::Compact(const Renumbering& renumbering) {
  std::vector<std::pair<uint64_t, uint32_t>> fresh(list_numbers_.begin(), list_numbers_.end());
  std::ranges::sort(fresh);
  auto arrays = std::make_shared<Arrays>();
  arrays->hashes.reserve(frozen_.hashes.size() + fresh.size());
  arrays->ends.reserve(frozen_.hashes.size() + fresh.size());
  arrays->bytes.reserve(frozen_.bytes.size() + posting_bytes_ + 4 * fresh.size());
  size_t old = 0;
  for (auto next = fresh.begin(); old < frozen_.hashes.size() || next != fresh.end();) {
    const bool in_frozen =
        old < frozen_.hashes.size() && (next == fresh.end() || frozen_.hashes[old] <= next->first);
    const uint64_t hash = in_frozen ? frozen_.hashes[old] : next->first;
    Holders holders{.rows = size()};
    if (in_frozen) holders.frozen = frozen_.List(old++);
    if (next != fresh.end() && next->first == hash) holders.fresh = lists_[(next++)->second].bytes();
    arrays->Add(hash, holders, renumbering);
  }

  WordIndex compact;
  compact.frozen_ = {arrays->hashes, arrays->ends, arrays->bytes, arrays};
  for (Row row = 0; row < size(); ++row) {
    if (renumbering[row] != kNoRow) compact.lengths_.push_back(lengths_[row]);
  }
  *this = std::move(compact);
}

WordIndex::Holders WordIndex::Find(std::string_view key) const {
  const uint64_t hash = StableHash(key);
  Holders holders{.rows = size()};
  if (const auto place = std::ranges::lower_bound(frozen_.hashes, hash);
      place != frozen_.hashes.end() && *place == hash) {
    holders.frozen = frozen_.List(place - frozen_.hashes.begin());
  }
  if (const auto entry = list_numbers_.find(hash); entry != list_numbers_.end())
    holders.fresh = lists_[entry->second].bytes();
  return holders;
}

std::vector<Posting> WordIndex::Postings(std::string_view key, const Selection& selection) const {
  const Holders holders = Find(key);
  // Each is written and then kept or not, since a branch on the scope could not be predicted.
  std::vector<Posting> postings(holders.bytes());
  size_t kept = 0;
  holders.ForEach([&, out = postings.data(), membership = selection.membership.data()](Posting posting) {
    out[kept] = posting;
    kept += membership[posting.row] != Membership::kOutside ? 1 : 0;
  });
  postings.resize(kept);
  if (kept < postings.capacity() / 4) postings.shrink_to_fit();
  return postings;
}

size_t WordIndex::MemoryBytes() const {
  return frozen_.hashes.size_bytes() + frozen_.ends.size_bytes() + frozen_.bytes.size() +
         Footprint(list_numbers_) + lists_.size() * sizeof(PostingList) + Footprint(lengths_) +
         posting_bytes_;
}

void WordIndex::Write(ArchiveWriter& archive) const {
  archive.Array(std::span(lengths_));
  archive.Array(frozen_.hashes);
  archive.Array(frozen_.ends);
  archive.Array(frozen_.bytes);
}

WordIndex WordIndex::Read(ArchiveReader& archive) {
  WordIndex index;
  index.lengths_ = WithRoomToGrow(archive.Array<uint32_t>());
  const Frozen& frozen = index.frozen_ = {.hashes = archive.Array<uint64_t>(),
                                          .ends = archive.Array<uint64_t>(),
                                          .bytes = archive.Array<uint8_t>(),
                                          .owner = archive.owner()};
  archive.Require(frozen.hashes.size() == frozen.ends.size() && std::ranges::is_sorted(frozen.ends) &&
                  (frozen.ends.empty() || frozen.ends.back() == frozen.bytes.size()));
  return index;
}

}  // namespace remora::search
