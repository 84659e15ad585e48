// A bit for each dimension of each vector, from which a scan estimates every cosine at an eighth of the cost.
//
// The bit says on which side of a pivot the vector lies. The pivot is the mean of a sample, since a model's
// vectors share a common offset and their raw signs would hardly differ. The query is not reduced to signs:
// it becomes lookup tables.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "index-service/search/index/fixed_vector.h"
#include "index-service/search/index/vector_index.h"

namespace remora::search {

// What a scan found. A sum rises with the vector's centred cosine, on a scale of its own.
class SignScan {
 public:
  uint16_t Sum(size_t place) const { return sums_[place]; }

  // An estimate of the cosine, up to a constant.
  float Cosine(size_t place) const {
    const Correction& correction = corrections_[place];
    return (static_cast<float>(sums_[place]) * step_ + base_) * correction.distance + correction.along_pivot;
  }

 private:
  friend class SignIndex;

  struct Correction {
    float distance = 0;     // From the pivot.
    float along_pivot = 0;  // The dot product with it.
  };

  std::vector<uint16_t> sums_;
  std::span<const Correction> corrections_;
  float step_ = 0;
  float base_ = 0;
};

// Follows a VectorIndex, place by place.
class SignIndex {
 public:
  // Whether signs can stand for such vectors. Those of a few dimensions would tell too few rows apart.
  static bool Suits(const VectorIndex& vectors);

  // Without a pivot it holds nothing.
  SignIndex() = default;
  explicit SignIndex(FixedVector pivot) : pivot_(std::move(pivot)) {}

  // Adds the vectors that it lacks.
  void Extend(const VectorIndex& vectors);

  // Compares every vector with the direction from `centroid` to `query`. The result must not outlive the
  // index.
  SignScan Scan(const FixedVector& query, const FixedVector& centroid, size_t width) const;

  const FixedVector& pivot() const { return pivot_; }
  size_t MemoryBytes() const;

 private:
  static constexpr size_t kBlockVectors = 1024;

  FixedVector pivot_;
  std::vector<std::vector<uint8_t>> blocks_;
  std::vector<SignScan::Correction> corrections_;
};

}  // namespace remora::search
