#include "index-service/search/dot_kernel.h"

// Highway compiles this file once for each instruction set, by including it again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index-service/search/dot_kernel.cc"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace remora::search::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR  // Its single lane cannot be repartitioned.

HWY_INLINE DotPair Dots(const int8_t* vector, const int16_t* first, const int16_t* second, size_t width) {
  DotPair dots;
  for (size_t i = 0; i < width; ++i) {
    dots.first += vector[i] * first[i];
    dots.second += vector[i] * second[i];
  }
  return dots;
}

#else

namespace hn = hwy::HWY_NAMESPACE;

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

#endif

void DotPairsForTarget(const int8_t* const* vectors, size_t count, const int16_t* first,
                       const int16_t* second, size_t width, DotPair* out) {
  constexpr size_t kVectorsAhead = 8;
  constexpr size_t kCacheLine = 64;
  for (size_t i = 0; i < count; ++i) {
    if (i + kVectorsAhead < count) {
      for (size_t byte = 0; byte < width; byte += kCacheLine)
        hwy::Prefetch(vectors[i + kVectorsAhead] + byte);
    }
    out[i] = Dots(vectors[i], first, second, width);
  }
}

}  // namespace
}  // namespace remora::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace remora::search {

HWY_EXPORT(DotPairsForTarget);

void DotPairs(std::span<const int8_t* const> vectors, std::span<const int16_t> first,
              std::span<const int16_t> second, std::span<DotPair> out) {
  const auto kernel = HWY_DYNAMIC_DISPATCH(DotPairsForTarget);
  kernel(vectors.data(), vectors.size(), first.data(), second.data(), first.size(), out.data());
}

}  // namespace remora::search
#endif
