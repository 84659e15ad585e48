#include "index-service/search/index/fixed_vector.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "index-service/search/index/kernels.h"

namespace remora::search {

FixedVector ToFixedUnit(std::span<const float> vector, const VectorIndex& vectors) {
  if (vector.size() != vectors.width()) return {};
  const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
  if (!std::isnormal(length)) return {};
  FixedVector fixed(vectors.stride());
  std::ranges::transform(vector, fixed.begin(), [&](float value) {
    return static_cast<int16_t>(std::lround(std::clamp(value / length, -1.0F, 1.0F) * kFixedOne));
  });
  return fixed;
}

FixedVector MeanOf(std::span<const Row> rows, const VectorIndex& vectors, size_t zeros) {
  // No weighted code exceeds kUnit by much, so a batch's sums fit in 32 bits.
  constexpr float kUnit = 1 << 22;
  constexpr size_t kBatch = 256;
  std::vector<int64_t> totals(vectors.stride());
  for (size_t first = 0; first < rows.size(); first += kBatch) {
    std::vector<const int8_t*> codes;
    std::vector<int32_t> weights;
    for (const Row row : rows.subspan(first, std::min(kBatch, rows.size() - first))) {
      const PackedVector vector = vectors.Get(row, 0);
      codes.push_back(vector.codes);
      weights.push_back(static_cast<int32_t>(vector.scale * kUnit));
    }
    std::vector<int32_t> sums(totals.size());
    AddWeighted(codes, weights, sums);
    std::ranges::transform(totals, sums, totals.begin(), std::plus());
  }
  const double factor = kFixedOne / kUnit / static_cast<double>(std::max<size_t>(rows.size() + zeros, 1));
  FixedVector mean(totals.size());
  std::ranges::transform(totals, mean.begin(), [&](int64_t total) {
    return static_cast<int16_t>(
        std::clamp<double>(static_cast<double>(total) * factor, -kFixedOne, kFixedOne));
  });
  return mean;
}

float Dot(const FixedVector& a, const FixedVector& b) {
  return static_cast<float>(std::inner_product(a.begin(), a.end(), b.begin(), int64_t{0})) /
         (kFixedOne * kFixedOne);
}

std::vector<Products> Dots(std::span<const PackedVector> vectors, const FixedVector& first,
                           const FixedVector& second) {
  std::vector<const int8_t*> codes(vectors.size());
  std::ranges::transform(vectors, codes.begin(), &PackedVector::codes);
  std::vector<DotPair> dots(vectors.size());
  DotPairs(codes, first, second, dots);
  std::vector<Products> products(vectors.size());
  std::ranges::transform(vectors, dots, products.begin(), [](const PackedVector& vector, DotPair pair) {
    const float scale = vector.scale / kFixedOne;
    return Products{static_cast<float>(pair.first) * scale, static_cast<float>(pair.second) * scale};
  });
  return products;
}

}  // namespace remora::search
