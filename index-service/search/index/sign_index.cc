#include "index-service/search/index/sign_index.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "index-service/search/index/footprint.h"
#include "index-service/search/index/kernels.h"

namespace remora::search {
namespace {

constexpr size_t kNarrowestSigned = 128;
constexpr size_t kTableDimensions = 4;

}  // namespace

bool SignIndex::Suits(const VectorIndex& vectors) {
  return vectors.width() >= kNarrowestSigned && vectors.stride() <= kWidestSigned;
}

void SignIndex::Extend(const VectorIndex& vectors) {
  if (pivot_.empty() || corrections_.size() == vectors.places()) return;
  if (corrections_.empty()) corrections_.reserve(vectors.places() + vectors.places() / 4);
  const size_t bytes = pivot_.size() / 8;
  const float pivot_squared = Dot(pivot_, pivot_);
  // Both sides are halved, so that a weighted code fits in 16 bits however its weight was rounded.
  FixedVector half_pivot = pivot_;
  for (int16_t& value : half_pivot) value /= 2;

  std::vector<PackedVector> batch;
  while (corrections_.size() < vectors.places()) {
    const size_t first = corrections_.size();
    const size_t offset = first % kBlockVectors;
    if (offset == 0) blocks_.emplace_back(kBlockVectors * bytes);
    batch.resize(std::min(kBlockVectors - offset, vectors.places() - first));
    for (size_t i = 0; i < batch.size(); ++i) batch[i] = vectors.At(first + i);
    for (const Products& products : Dots(batch, pivot_, pivot_)) {
      corrections_.push_back({.distance = std::sqrt(std::max(1 - 2 * products.first + pivot_squared, 0.0F)),
                              .along_pivot = products.first});
    }
    for (size_t place = offset; const PackedVector& vector : batch) {
      PutSigns(vector.codes, static_cast<int16_t>(std::lround(vector.scale * kFixedOne / 2)), half_pivot,
               place % kSignGroup, &blocks_.back()[place / kSignGroup * kSignGroup * bytes]);
      ++place;
    }
  }
}

SignScan SignIndex::Scan(const FixedVector& query, const FixedVector& centroid, size_t width) const {
  // A bit that agrees with the direction's sign adds that dimension's size, and one that differs adds
  // nothing.
  std::vector<int> sums(query.size() / kTableDimensions * kTableEntries);
  int64_t total_size = 0;
  for (size_t dimension = 0; dimension < query.size(); ++dimension) {
    const int direction = query[dimension] - centroid[dimension];
    total_size += std::abs(direction);
    int* const table = &sums[dimension / kTableDimensions * kTableEntries];
    for (size_t bits = 0; bits < kTableEntries; ++bits) {
      const bool is_set = (bits >> (dimension % kTableDimensions) & 1U) != 0;
      if (is_set == (direction > 0)) table[bits] += std::abs(direction);
    }
  }
  const int largest = std::max(std::ranges::max(sums), 1);
  std::vector<uint8_t> tables(sums.size());
  std::ranges::transform(sums, tables.begin(), [&](int sum) {
    return static_cast<uint8_t>((sum * kLargestTableEntry + largest / 2) / largest);
  });

  SignScan scan;
  scan.sums_.resize(blocks_.size() * kBlockVectors);
  for (size_t block = 0; block < blocks_.size(); ++block)
    SumSigns(blocks_[block].data(), tables,
             std::span(scan.sums_).subspan(block * kBlockVectors, kBlockVectors));
  // With normally distributed coordinates, a dot product with a unit vector is this times that with its
  // signs.
  const float unit = std::sqrt(std::numbers::pi_v<float> / 2 / static_cast<float>(width)) / kFixedOne;
  scan.step_ = 2 * unit * static_cast<float>(largest) / kLargestTableEntry;
  scan.base_ = -unit * static_cast<float>(total_size);
  scan.corrections_ = corrections_;
  return scan;
}

size_t SignIndex::MemoryBytes() const {
  return blocks_.size() * kBlockVectors * pivot_.size() / 8 + Footprint(corrections_);
}

}  // namespace remora::search
