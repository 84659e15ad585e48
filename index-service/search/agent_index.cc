#include "index-service/search/agent_index.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <bit>
#include <utility>

#include "index-service/search/channels/neighbours.h"
#include "index-service/search/channels/rare_terms.h"
#include "index-service/search/index/archive.h"
#include "index-service/search/rank/lessons.h"
#include "index-service/search/searcher.h"

namespace remora::search {
namespace {

// The pivot is the mean of a sample of this many rows, or up to twice as many. A change to one of them
// recomputes every sign.
constexpr size_t kPivotSample = 128;

}  // namespace

void AgentIndex::Put(const Document& document) {
  Remove(document.ref);
  const Traits& traits = document.traits;
  const uint32_t terms = traits.when.empty()
                             ? words_.Append(document.text)
                             : words_.Append(fmt::format("{}\n{}\n{}", document.text, traits.when,
                                                         fmt::join(traits.files, "\n")));
  rows_.Append(document, terms, vectors_.Append(document.vectors));
  signs_.Extend(vectors_);
}

void AgentIndex::Remove(RecordRef ref) {
  if (RowTable::IsSampled(ref.id, pivot_rarity_)) pivot_rarity_ = 0;
  rows_.Retire(ref);
  CompactIfSparse();
}

// Waiting until a fifth of the rows are retired bounds the waste, and makes the cost of each removal constant
// on average.
void AgentIndex::CompactIfSparse() {
  if (rows_.size() - rows_.live().rows <= rows_.size() / 5) return;
  signs_ = SignIndex();
  pivot_rarity_ = 0;
  const Renumbering renumbering = rows_.Compact();
  words_.Compact(renumbering);
  vectors_.Compact(renumbering);
}

size_t AgentIndex::PivotRarity() const {
  const Tally& live = rows_.live();
  if (live.rows <= kLargestExhaustiveScope || live.embedded == 0 || !SignIndex::Suits(vectors_)) return 0;
  return std::bit_floor(std::max<size_t>(live.embedded / kPivotSample, 1));
}

void AgentIndex::Settle() {
  const size_t rarity = PivotRarity();
  if (rarity == 0) signs_ = SignIndex();
  if (std::exchange(pivot_rarity_, rarity) == rarity || rarity == 0) return;
  FixedVector pivot = MeanOf(rows_.Sample(rarity), vectors_);
  if (pivot == signs_.pivot()) return;
  signs_ = SignIndex(std::move(pivot));
  signs_.Extend(vectors_);
}

absl::StatusOr<Ranking> AgentIndex::Search(const Query& query, TextFinder& finder) const {
  return SearchIn({rows_, words_, vectors_, signs_}, query, finder);
}

std::vector<LessonHit> AgentIndex::Lessons(const Query& query) const {
  return RankLessons(query, rows_, words_, vectors_);
}

std::vector<RecordRef> AgentIndex::HoldersOfRareTerms(const Query& query) const {
  std::vector<RecordRef> holders;
  for (const Row row : RowsWithRareTerms(query.text, words_, rows_.Select(query.scope, query.now)))
    holders.push_back(rows_[row].ref());
  return holders;
}

std::vector<Neighbour> AgentIndex::Neighbours(const Query& query) const {
  return FindNeighbours(query, rows_, words_, vectors_);
}

Interval AgentIndex::Span(const Scope& scope, absl::Time now) const {
  const std::vector<Row> selected = rows_.Select(scope, now).Rows();
  if (selected.empty()) return {now, now};
  const auto [oldest, newest] = std::ranges::minmax(selected, {}, [&](Row row) { return rows_[row].micros; });
  return {std::min(rows_[oldest].time(), now), std::min(rows_[newest].time(), now)};
}

size_t AgentIndex::MemoryBytes() const {
  return sizeof(*this) + rows_.MemoryBytes() + words_.MemoryBytes() + vectors_.MemoryBytes() +
         signs_.MemoryBytes();
}

void AgentIndex::Image::Write(ArchiveWriter& archive) && {
  const Renumbering renumbering = rows_.Compact();
  std::exchange(rows_, {}).Write(archive);
  words_.Compact(renumbering);
  std::exchange(words_, {}).Write(archive);
  vectors_.Write(archive, renumbering);
}

std::optional<AgentIndex> AgentIndex::Read(ArchiveReader& archive) {
  AgentIndex index;
  index.rows_ = RowTable::Read(archive);
  index.words_ = WordIndex::Read(archive);
  index.vectors_ = VectorIndex::Read(archive);
  archive.Require(index.words_.size() == index.rows_.size() &&
                  index.vectors_.starts().size() == index.rows_.size() + 1);
  for (Row row = 0; row < index.rows_.size() && archive.ok(); ++row)
    archive.Require(index.rows_[row].embedded == (index.vectors_.Count(row) > 0));
  return archive.ok() ? std::optional(std::move(index)) : std::nullopt;
}

}  // namespace remora::search
