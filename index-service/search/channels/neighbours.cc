#include "index-service/search/channels/neighbours.h"

#include <algorithm>
#include <cmath>

#include "index-service/search/index/fixed_vector.h"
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
  std::vector<std::pair<std::string, WordIndex::Holders>> terms;
  text::ForEachTerm(text,
                    [&](const text::Term& term) { terms.emplace_back(term.key, words.Find(term.key)); });
  const auto rank = [](const auto& term) {
    return std::pair(term.second.bytes(), std::string_view(term.first));
  };
  std::ranges::sort(terms, {}, rank);
  terms.erase(std::ranges::unique(terms, {}, rank).begin(), terms.end());

  absl::flat_hash_map<Row, float> shared(std::min(kMostPostingBytes, words.size()));
  size_t spent = 0;
  for (const auto& [key, holders] : terms) {
    spent += holders.bytes();
    if (spent > kMostPostingBytes) break;
    const float rarity = 1 / std::log2(4.0F + static_cast<float>(holders.bytes()));
    holders.ForEach([&](Posting posting) { shared[posting.row] += rarity; });
  }
  return shared;
}

void AddCosines(std::span<const float> vector, const VectorIndex& vectors, std::span<Proposal> proposals) {
  const FixedVector fixed = ToFixedUnit(vector, vectors);
  std::vector<Proposal*> embedded;
  std::vector<PackedVector> packed;
  for (Proposal& proposal : proposals) {
    if (fixed.empty() || vectors.Count(proposal.row) == 0) continue;
    embedded.push_back(&proposal);
    packed.push_back(vectors.Get(proposal.row, 0));
  }
  for (size_t i = 0; const Products& products : Dots(packed, fixed, fixed))
    embedded[i++]->cosine = products.first;
}

void KeepMostShared(const RowTable& rows, std::vector<Proposal>& proposals) {
  if (proposals.size() <= kMostCompared) return;
  std::ranges::nth_element(
      proposals, proposals.begin() + kMostCompared, [&](const Proposal& a, const Proposal& b) {
        return a.shared != b.shared ? a.shared > b.shared : rows[a.row].id > rows[b.row].id;
      });
  proposals.resize(kMostCompared);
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
  KeepMostShared(rows, proposals);
  AddCosines(query.vector, vectors, proposals);

  // Shared terms add a little to a cosine, and without vectors they decide alone.
  constexpr float kTermWeight = 0.25F;
  const size_t count = std::min(query.limit, proposals.size());
  std::ranges::partial_sort(
      proposals, proposals.begin() + static_cast<ptrdiff_t>(count), std::greater(), [&](const Proposal& p) {
        return std::pair(p.cosine.value_or(0) + kTermWeight * std::log1p(p.shared), rows[p.row].id);
      });
  std::vector<Neighbour> neighbours;
  neighbours.reserve(count);
  for (const Proposal& proposal : std::span(proposals).first(count))
    neighbours.push_back({rows[proposal.row].ref(), proposal.cosine});
  return neighbours;
}

}  // namespace remora::search
