#include "index-service/search/word_index.h"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "index-service/search/footprint.h"
#include "index-service/text/terms.h"

namespace remora::search {
namespace {

uint64_t HashOf(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }

}  // namespace

void WordIndex::Append(std::string_view text) {
  const auto row = static_cast<Row>(lengths_.size());
  std::vector<uint64_t> hashes;
  uint32_t length = 0;
  text::ForEachTerm(text, [&](const text::Term& term) {
    hashes.push_back(HashOf(term.key));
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
}

void WordIndex::Compact(const Renumbering& renumbering) {
  WordIndex compact;
  for (Row row = 0; row < lengths_.size(); ++row) {
    if (renumbering[row] != kNoRow) compact.lengths_.push_back(lengths_[row]);
  }
  for (const auto& [hash, number] : list_numbers_) {
    PostingList kept;
    lists_[number].ForEach([&](Posting posting) {
      if (const Row row = renumbering[posting.row]; row != kNoRow) kept.Append({row, posting.count});
    });
    if (kept.empty()) continue;
    compact.posting_bytes_ += kept.HeapBytes();
    compact.list_numbers_.emplace(hash, compact.lists_.size());
    compact.lists_.push_back(std::move(kept));
  }
  *this = std::move(compact);
}

const PostingList* WordIndex::Find(std::string_view key) const {
  const auto entry = list_numbers_.find(HashOf(key));
  return entry == list_numbers_.end() ? nullptr : &lists_[entry->second];
}

std::vector<Posting> WordIndex::Postings(std::string_view key, const Selection& selection) const {
  std::vector<Posting> postings;
  if (const PostingList* list = Find(key)) {
    list->ForEach([&](Posting posting) {
      if (selection.Contains(posting.row)) postings.push_back(posting);
    });
  }
  return postings;
}

size_t WordIndex::MemoryBytes() const {
  return Footprint(list_numbers_) + lists_.size() * sizeof(PostingList) + Footprint(lengths_) +
         posting_bytes_;
}

}  // namespace remora::search
