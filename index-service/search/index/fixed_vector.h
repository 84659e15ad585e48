// Vectors in fixed point. Their sums are exact, so neither the order of rows nor the processor can change
// one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "index-service/search/index/row.h"
#include "index-service/search/index/vector_index.h"

namespace remora::search {

// No longer than a unit vector, and as wide as the index's stride.
using FixedVector = std::vector<int16_t>;
inline constexpr float kFixedOne = 32767;

// Empty unless `vector` has a direction, and the width of `vectors`.
FixedVector ToFixedUnit(std::span<const float> vector, const VectorIndex& vectors);

// The mean of the whole texts' vectors of `rows`, which all have one, and of `zeros` vectors at the origin.
FixedVector MeanOf(std::span<const Row> rows, const VectorIndex& vectors, size_t zeros = 0);

float Dot(const FixedVector& a, const FixedVector& b);

struct Products {
  float first = 0;
  float second = 0;
};

// The dot products of each of `vectors` with `first` and with `second`.
std::vector<Products> Dots(std::span<const PackedVector> vectors, const FixedVector& first,
                           const FixedVector& second);

}  // namespace remora::search
