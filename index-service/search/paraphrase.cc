#include "index-service/search/paraphrase.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace remora::search {
namespace {

// With fewer rows, a term's direction is that of whatever else they say.
constexpr size_t kFewestRows = 4;
constexpr size_t kMostRows = 32;

// A term that is used of all sorts of things has a short direction, which this keeps from being trusted.
constexpr float kDamping = 0.05F;

float Dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace

std::vector<float> Paraphrases::Centred(Row row) const {
  const PackedVector packed = vectors_.Get(row, 0);
  std::vector<float> centred = evidence_.meaning.mean;
  for (size_t i = 0; i < centred.size(); ++i)
    centred[i] = static_cast<float>(packed.codes[i]) * packed.scale - centred[i];
  return centred;
}

const std::vector<float>& Paraphrases::DirectionOf(size_t term) {
  if (directions_[term]) return *directions_[term];
  std::vector<float>& direction = directions_[term].emplace();
  std::vector<Row> holders;
  for (const Posting& posting : evidence_.terms[term].postings) {
    if (vectors_.Count(posting.row) > 0) holders.push_back(posting.row);
  }
  if (holders.size() < kFewestRows) return direction;

  const std::span<Row> newest = std::span(holders).first(std::min(holders.size(), kMostRows));
  std::ranges::partial_sort(holders, holders.begin() + std::ssize(newest),
                            [&](Row a, Row b) { return rows_.IsNewer(a, b); });
  direction.resize(evidence_.meaning.mean.size());
  for (const Row row : newest)
    std::ranges::transform(direction, Centred(row), direction.begin(), std::plus());
  for (float& value : direction) value /= static_cast<float>(newest.size());
  return direction;
}

std::optional<float> Paraphrases::Conveyed(Row row) {
  const std::vector<float> centred = Centred(row);
  float least = 1;
  for (size_t number = 0; number < evidence_.terms.size(); ++number) {
    const QueryTerm& term = evidence_.terms[number];
    if (term.postings.empty() || term.kind == text::TermKind::kCompound) continue;
    if (std::ranges::binary_search(term.postings, row, {}, &Posting::row)) continue;
    const std::vector<float>& direction = DirectionOf(number);
    if (direction.empty()) return std::nullopt;
    least = std::min(least, Dot(centred, direction) / (Dot(direction, direction) + kDamping));
  }
  return std::max(least, 0.0F);
}

float Paraphrases::CentredCosine(Row a, Row b) const {
  const std::vector<float> first = Centred(a);
  const std::vector<float> second = Centred(b);
  const float lengths = std::sqrt(Dot(first, first) * Dot(second, second));
  return std::isnormal(lengths) ? Dot(first, second) / lengths : 1;
}

}  // namespace remora::search
