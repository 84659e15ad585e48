#include "index-service/search/index/vector_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "index-service/search/index/archive.h"
#include "index-service/search/index/footprint.h"
#include "index-service/search/index/kernels.h"

namespace remora::search {
namespace {

// In steps of a fixed size, which the compiler turns into vector instructions.
int32_t Dot(const int8_t* a, const int8_t* b, size_t stride) {
  int32_t sum = 0;
  for (size_t i = 0; i < stride; i += kKernelStep)
    sum += std::inner_product(a + i, a + i + kKernelStep, b + i, 0);
  return sum;
}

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

void VectorIndex::SetWidth(size_t width) {
  width_ = width;
  stride_ = (width + kKernelStep - 1) / kKernelStep * kKernelStep;
}

bool VectorIndex::Append(std::span<const std::span<const float>> vectors) {
  if (scales_.empty() && !vectors.empty()) SetWidth(vectors[0].size());
  std::vector<int8_t> codes(stride_);
  for (const std::span<const float> vector : vectors) {
    const std::optional<float> scale = vector.size() == width_ ? Quantize(vector, codes) : std::nullopt;
    if (!scale) break;
    Push({codes.data(), *scale});
  }
  const bool embedded = scales_.size() > starts_.back();
  starts_.push_back(static_cast<uint32_t>(scales_.size()));
  return embedded;
}

void VectorIndex::Push(PackedVector vector) {
  // Only the first block grows by steps, for the sake of small agents.
  if (!blocks_.empty()) last_block_.reserve(kBlockVectors * stride_);
  last_block_.insert(last_block_.end(), vector.codes, vector.codes + stride_);
  scales_.push_back(vector.scale);
  if (scales_.size() % kBlockVectors != 0) return;
  const auto full = std::make_shared<const std::vector<int8_t>>(std::exchange(last_block_, {}));
  blocks_.emplace_back(full, full->data());
}

void VectorIndex::Compact(const Renumbering& renumbering) {
  VectorIndex compact;
  compact.SetWidth(width_);
  size_t freed_blocks = 0;
  for (Row row = 0; row < renumbering.size(); ++row) {
    if (renumbering[row] == kNoRow) continue;
    // Freeing the blocks that have been copied keeps peak memory near one copy.
    while (freed_blocks < starts_[row] / kBlockVectors) blocks_[freed_blocks++].reset();
    for (uint32_t number = 0; number < Count(row); ++number) compact.Push(Get(row, number));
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
  return blocks_.size() * kBlockVectors * stride_ + Footprint(last_block_) + Footprint(blocks_) +
         Footprint(scales_) + Footprint(starts_);
}

void VectorIndex::Write(ArchiveWriter& archive, const Renumbering& renumbering) const {
  std::vector<uint32_t> starts = {0};
  std::vector<uint32_t> kept;
  for (Row row = 0; row < renumbering.size(); ++row) {
    if (renumbering[row] == kNoRow) continue;
    for (uint32_t place = starts_[row]; place < starts_[row + 1]; ++place) kept.push_back(place);
    starts.push_back(static_cast<uint32_t>(kept.size()));
  }
  archive.Count(kept.empty() ? 0 : width_);
  archive.Array<uint32_t>(starts);
  archive.BeginArray(kept.size());
  for (const uint32_t place : kept) archive.Items(std::span(&scales_[place], 1));
  archive.BeginArray(kept.size() * stride_);
  for (const uint32_t place : kept) archive.Items(std::span(At(place).codes, stride_));
}

VectorIndex VectorIndex::Read(ArchiveReader& archive) {
  VectorIndex index;
  index.SetWidth(archive.Count());
  const std::span<const uint32_t> starts = archive.Array<uint32_t>();
  const std::span<const float> scales = archive.Array<float>();
  std::span<const int8_t> codes = archive.Array<int8_t>();
  // The largest code of a vector is 127, so no scale is above that of a vector with one dimension.
  const auto is_scale = [](float scale) { return scale > 0 && scale <= 1.001F / 127; };
  if (!archive.Require(!starts.empty() && std::ranges::is_sorted(starts) && starts.back() == scales.size() &&
                       codes.size() == scales.size() * index.stride_ && codes.empty() == scales.empty() &&
                       std::ranges::all_of(scales, is_scale))) {
    return {};
  }
  index.starts_ = WithRoomToGrow(starts);
  index.scales_ = WithRoomToGrow(scales);
  for (size_t full = scales.size() / kBlockVectors; full > 0; --full) {
    index.blocks_.emplace_back(archive.owner(), codes.data());
    codes = codes.subspan(kBlockVectors * index.stride_);
  }
  index.last_block_.assign(codes.begin(), codes.end());
  return index;
}

}  // namespace remora::search
