#include "index-service/search/vector_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "index-service/search/dot_kernel.h"
#include "index-service/search/footprint.h"

namespace remora::search {
namespace {

int32_t Dot(const int8_t* a, const int8_t* b, size_t width) { return std::inner_product(a, a + width, b, 0); }

// Fills `codes`, using their whole range, and returns the scale that gives them unit length.
std::optional<float> Quantize(std::span<const float> vector, std::span<int8_t> codes) {
  float peak = 0;
  for (const float value : vector) {
    if (!std::isfinite(value)) return std::nullopt;
    peak = std::max(peak, std::abs(value));
  }
  if (peak == 0) return std::nullopt;
  std::ranges::transform(vector, codes.begin(), [peak](float value) {
    return static_cast<int8_t>(value / peak * 127 + std::copysign(0.5F, value));
  });
  return 1 / std::sqrt(static_cast<float>(Dot(codes.data(), codes.data(), codes.size())));
}

}  // namespace

void VectorIndex::Append(std::span<const std::span<const float>> vectors) {
  if (scales_.empty() && !vectors.empty()) {
    width_ = vectors[0].size();
    stride_ = (width_ + kKernelStep - 1) / kKernelStep * kKernelStep;
  }
  std::vector<int8_t> codes(stride_);
  for (const std::span<const float> vector : vectors) {
    const std::optional<float> scale = vector.size() == width_ ? Quantize(vector, codes) : std::nullopt;
    if (!scale) break;
    Push(codes, *scale);
  }
  starts_.push_back(static_cast<uint32_t>(scales_.size()));
}

void VectorIndex::Push(std::span<const int8_t> codes, float scale) {
  if (scales_.size() % kBlockVectors == 0) {
    blocks_.emplace_back();
    // Only the first block grows by steps, for the sake of small agents.
    if (blocks_.size() > 1) blocks_.back().reserve(kBlockVectors * stride_);
  }
  blocks_.back().insert(blocks_.back().end(), codes.begin(), codes.end());
  scales_.push_back(scale);
}

void VectorIndex::Compact(const Renumbering& renumbering) {
  VectorIndex compact;
  compact.width_ = width_;
  compact.stride_ = stride_;
  size_t freed_blocks = 0;
  for (Row row = 0; row < renumbering.size(); ++row) {
    if (renumbering[row] == kNoRow) continue;
    // Freeing what lies behind keeps the peak near one copy.
    while (freed_blocks < starts_[row] / kBlockVectors) blocks_[freed_blocks++] = std::vector<int8_t>();
    for (uint32_t number = 0; number < Count(row); ++number) {
      const PackedVector vector = Get(row, number);
      compact.Push({vector.codes, stride_}, vector.scale);
    }
    compact.starts_.push_back(static_cast<uint32_t>(compact.scales_.size()));
  }
  *this = std::move(compact);
}

std::optional<float> VectorIndex::Cosine(Row a, Row b) const {
  if (Count(a) == 0 || Count(b) == 0) return std::nullopt;
  const PackedVector first = Get(a, 0);
  const PackedVector second = Get(b, 0);
  return static_cast<float>(Dot(first.codes, second.codes, stride_)) * (first.scale * second.scale);
}

size_t VectorIndex::MemoryBytes() const {
  const size_t codes =
      blocks_.empty() ? 0 : (blocks_.size() - 1) * kBlockVectors * stride_ + Footprint(blocks_.back());
  return codes + Footprint(blocks_) + Footprint(scales_) + Footprint(starts_);
}

}  // namespace remora::search
