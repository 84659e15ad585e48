#include "index-service/search/index/kernels.h"

#include <array>

// Highway compiles this file once for each instruction set, by including it again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index-service/search/index/kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace remora::search::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kHalfGroup = kSignGroup / 2;

// The first half of a group lies in the even bytes, and so comes out of 16-bit lanes in order.
constexpr size_t PlaceInGroup(size_t number) { return number % kHalfGroup * 2 + number / kHalfGroup; }

#if HWY_TARGET == HWY_SCALAR  // Its single lane cannot be repartitioned.

HWY_INLINE DotPair Dots(const int8_t* vector, const int16_t* first, const int16_t* second, size_t width) {
  DotPair dots;
  for (size_t i = 0; i < width; ++i) {
    dots.first += vector[i] * first[i];
    dots.second += vector[i] * second[i];
  }
  return dots;
}

HWY_INLINE void SignsOfStep(const int8_t* vector, int16_t weight, const int16_t* pivot, uint8_t* bits) {
  for (size_t i = 0; i < kKernelStep; ++i)
    bits[i / 8] |= (vector[i] * weight > pivot[i] ? 1U : 0U) << (i % 8);
}

HWY_INLINE void SumGroup(const uint8_t* group, const uint8_t* tables, size_t bytes, uint16_t* sums) {
  for (size_t number = 0; number < kSignGroup; ++number) {
    sums[number] = 0;
    for (size_t byte = 0; byte < bytes; ++byte) {
      const uint8_t bits = group[byte * kSignGroup + PlaceInGroup(number)];
      const uint8_t* pair = tables + byte * 2 * kTableEntries;
      sums[number] += pair[bits & 0xFU] + pair[kTableEntries + (bits >> 4U)];
    }
  }
}

#else

HWY_INLINE DotPair Dots(const int8_t* vector, const int16_t* first, const int16_t* second, size_t width) {
  const hn::CappedTag<int16_t, kKernelStep> d16;
  const hn::Rebind<int8_t, decltype(d16)> d8;
  const hn::Repartition<int32_t, decltype(d16)> d32;
  auto first_low = hn::Zero(d32);
  auto first_high = hn::Zero(d32);
  auto second_low = hn::Zero(d32);
  auto second_high = hn::Zero(d32);
  for (size_t i = 0; i < width; i += hn::Lanes(d16)) {
    const auto values = hn::PromoteTo(d16, hn::LoadU(d8, vector + i));
    first_low = hn::ReorderWidenMulAccumulate(d32, values, hn::LoadU(d16, first + i), first_low, first_high);
    second_low =
        hn::ReorderWidenMulAccumulate(d32, values, hn::LoadU(d16, second + i), second_low, second_high);
  }
  return {hn::GetLane(hn::SumOfLanes(d32, hn::Add(first_low, first_high))),
          hn::GetLane(hn::SumOfLanes(d32, hn::Add(second_low, second_high)))};
}

HWY_INLINE void SignsOfStep(const int8_t* vector, int16_t weight, const int16_t* pivot, uint8_t* bits) {
  const hn::CappedTag<int16_t, kKernelStep> d16;
  const hn::Rebind<int8_t, decltype(d16)> d8;
  for (size_t i = 0; i < kKernelStep; i += hn::Lanes(d16)) {
    const auto values = hn::Mul(hn::PromoteTo(d16, hn::LoadU(d8, vector + i)), hn::Set(d16, weight));
    hn::StoreMaskBits(d16, hn::Gt(values, hn::LoadU(d16, pivot + i)), bits + i / 8);
  }
}

HWY_INLINE void SumGroup(const uint8_t* group, const uint8_t* tables, size_t bytes, uint16_t* sums) {
  const hn::CappedTag<uint8_t, kSignGroup> d8;
  const hn::Repartition<uint16_t, decltype(d8)> d16;
  const auto nibble = hn::Set(d8, 0xF);
  for (size_t lane = 0; lane < kSignGroup; lane += hn::Lanes(d8)) {
    auto both = hn::Zero(d16);  // The even bytes' sums, plus 256 times the odd ones'.
    auto odd = hn::Zero(d16);
    for (size_t step = 0; step < bytes; step += kKernelStep / 8) {
      auto sum = hn::Zero(d8);
      HWY_UNROLL(4)
      for (size_t i = 0; i < kKernelStep / 8; ++i) {
        const auto bits = hn::LoadU(d8, group + (step + i) * kSignGroup + lane);
        const uint8_t* pair = tables + (step + i) * 2 * kTableEntries;
        const auto low = hn::TableLookupBytes(hn::LoadDup128(d8, pair), hn::And(bits, nibble));
        const auto high =
            hn::TableLookupBytes(hn::LoadDup128(d8, pair + kTableEntries), hn::ShiftRight<4>(bits));
        sum = hn::Add(sum, hn::Add(low, high));
      }
      both = hn::Add(both, hn::BitCast(d16, sum));
      odd = hn::Add(odd, hn::ShiftRight<8>(hn::BitCast(d16, sum)));
    }
    hn::StoreU(hn::Sub(both, hn::ShiftLeft<8>(odd)), d16, sums + lane / 2);
    hn::StoreU(odd, d16, sums + kHalfGroup + lane / 2);
  }
}

#endif

// The vectors are scattered, so the processor cannot guess which comes next.
HWY_INLINE void FetchAhead(const int8_t* const* vectors, size_t count, size_t index, size_t width) {
  constexpr size_t kVectorsAhead = 8;
  constexpr size_t kCacheLine = 64;
  if (index + kVectorsAhead >= count) return;
  for (size_t byte = 0; byte < width; byte += kCacheLine)
    hwy::Prefetch(vectors[index + kVectorsAhead] + byte);
}

void DotPairsForTarget(const int8_t* const* vectors, size_t count, const int16_t* first,
                       const int16_t* second, size_t width, DotPair* out) {
  for (size_t i = 0; i < count; ++i) {
    FetchAhead(vectors, count, i, width);
    out[i] = Dots(vectors[i], first, second, width);
  }
}

void AddWeightedForTarget(const int8_t* const* vectors, size_t count, const int32_t* weights, size_t width,
                          int32_t* sums) {
  const hn::CappedTag<int32_t, kKernelStep> d32;
  const hn::Rebind<int8_t, decltype(d32)> d8;
  for (size_t number = 0; number < count; ++number) {
    FetchAhead(vectors, count, number, width);
    const int8_t* const vector = vectors[number];
    const auto weight = hn::Set(d32, weights[number]);
    for (size_t i = 0; i < width; i += hn::Lanes(d32)) {
      const auto values = hn::PromoteTo(d32, hn::LoadU(d8, vector + i));
      hn::StoreU(hn::Add(hn::LoadU(d32, sums + i), hn::Mul(values, weight)), d32, sums + i);
    }
  }
}

void PutSignsForTarget(const int8_t* vector, int16_t weight, const int16_t* pivot, size_t width,
                       size_t number, uint8_t* group) {
  uint8_t* out = group + PlaceInGroup(number);
  for (size_t i = 0; i < width; i += kKernelStep) {
    std::array<uint8_t, 16> bits{};  // StoreMaskBits may write eight bytes.
    SignsOfStep(vector + i, weight, pivot + i, bits.data());
    HWY_UNROLL(4)
    for (size_t byte = 0; byte < kKernelStep / 8; ++byte, out += kSignGroup) *out = bits[byte];
  }
}

void SumSignsForTarget(const uint8_t* groups, size_t count, const uint8_t* tables, size_t bytes,
                       uint16_t* sums) {
  for (size_t first = 0; first < count; first += kSignGroup)
    SumGroup(groups + first * bytes, tables, bytes, sums + first);
}

}  // namespace
}  // namespace remora::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace remora::search {

HWY_EXPORT(DotPairsForTarget);
HWY_EXPORT(AddWeightedForTarget);
HWY_EXPORT(PutSignsForTarget);
HWY_EXPORT(SumSignsForTarget);

void DotPairs(std::span<const int8_t* const> vectors, std::span<const int16_t> first,
              std::span<const int16_t> second, std::span<DotPair> out) {
  const auto kernel = HWY_DYNAMIC_DISPATCH(DotPairsForTarget);
  kernel(vectors.data(), vectors.size(), first.data(), second.data(), first.size(), out.data());
}

void AddWeighted(std::span<const int8_t* const> vectors, std::span<const int32_t> weights,
                 std::span<int32_t> sums) {
  const auto kernel = HWY_DYNAMIC_DISPATCH(AddWeightedForTarget);
  kernel(vectors.data(), vectors.size(), weights.data(), sums.size(), sums.data());
}

void PutSigns(const int8_t* vector, int16_t weight, std::span<const int16_t> pivot, size_t number,
              uint8_t* group) {
  const auto kernel = HWY_DYNAMIC_DISPATCH(PutSignsForTarget);
  kernel(vector, weight, pivot.data(), pivot.size(), number, group);
}

void SumSigns(const uint8_t* groups, std::span<const uint8_t> tables, std::span<uint16_t> sums) {
  const auto kernel = HWY_DYNAMIC_DISPATCH(SumSignsForTarget);
  kernel(groups, sums.size(), tables.data(), tables.size() / (2 * kTableEntries), sums.data());
}

}  // namespace remora::search
#endif
