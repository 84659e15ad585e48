#include "index-service/search/neighbours.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "index-service/text/terms.h"

namespace remora::search {
namespace {

constexpr size_t kMostPostingBytes = 8192;
constexpr size_t kNewestRows = 128;
constexpr size_t kMostCompared = 256;

struct Proposal {
  Row row = 0;
  float shared = 0;  // Its terms in common, weighted by rarity.
  std::optional<float> cosine;
};

absl::flat_hash_map<Row, float> SharingRareTerms(std::string_view text, const WordIndex& words) {
  std::vector<std::pair<std::string, const PostingList*>> terms;
  text::ForEachTerm(text, [&](const text::Term& term) {
    if (const PostingList* list = words.Find(term.key)) terms.emplace_back(term.key, list);
  });
  std::ranges::sort(terms, {}, [](const auto& term) {
    return std::pair(term.second->bytes(), std::string_view(term.first));
  });
  terms.erase(std::ranges::unique(terms).begin(), terms.end());

  absl::flat_hash_map<Row, float> shared;
  size_t spent = 0;
  for (const auto& [key, list] : terms) {
    spent += list->bytes();
    if (spent > kMostPostingBytes) break;
    const float rarity = 1 / std::log2(4.0F + static_cast<float>(list->bytes()));
    list->ForEach([&](Posting posting) { shared[posting.row] += rarity; });
  }
  return shared;
}

std::optional<float> CosineWith(std::span<const float> vector, const VectorIndex& vectors, Row row) {
  if (vectors.Count(row) == 0 || vector.size() != vectors.width()) return std::nullopt;
  const PackedVector packed = vectors.Get(row, 0);
  return packed.scale * std::transform_reduce(vector.begin(), vector.end(), packed.codes, 0.0F);
}

}  // namespace

std::vector<Neighbour> FindNeighbours(const Query& query, const RowTable& rows, const WordIndex& words,
                                      const VectorIndex& vectors) {
  absl::flat_hash_map<Row, float> shared = SharingRareTerms(query.text, words);
  for (size_t row = rows.size() - std::min(rows.size(), kNewestRows); row < rows.size(); ++row)
    shared.try_emplace(static_cast<Row>(row));

  std::vector<Proposal> proposals;
  for (const auto& [row, weight] : shared) {
    if (rows[row].kind == RecordKind::kMemory && rows.Admits(row, query.scope, query.now))
      proposals.push_back({row, weight});
  }
  // Shared terms add a little to a cosine, and without vectors they decide alone.
  constexpr float kTermWeight = 0.25F;
  const auto keep_best = [&](size_t count) {
    count = std::min(count, proposals.size());
    std::ranges::partial_sort(
        proposals, proposals.begin() + static_cast<ptrdiff_t>(count), std::greater(), [&](const Proposal& p) {
          return std::pair(p.cosine.value_or(0) + kTermWeight * std::log1p(p.shared), rows[p.row].id);
        });
    proposals.resize(count);
  };
  keep_best(kMostCompared);
  for (Proposal& proposal : proposals) proposal.cosine = CosineWith(query.vector, vectors, proposal.row);
  keep_best(query.limit);

  std::vector<Neighbour> neighbours;
  neighbours.reserve(proposals.size());
  for (const Proposal& proposal : proposals)
    neighbours.push_back({rows[proposal.row].ref(), proposal.cosine});
  return neighbours;
}

}  // namespace remora::search
