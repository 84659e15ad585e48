#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace remora::search {

// The kernel works on widths that are a multiple of this; pad with zeros.
inline constexpr size_t kKernelStep = 32;

struct DotPair {
  int32_t first = 0;
  int32_t second = 0;

  friend bool operator==(const DotPair&, const DotPair&) = default;
};

// Sets out[i] to the dot products of vectors[i] with `first` and with `second`, whose size is the width. A
// scan is bound by memory, so the second product is nearly free. Runs the widest instructions that the
// processor has; the arithmetic is exact, so all give the same result. The sums must fit in 32 bits.
void DotPairs(std::span<const int8_t* const> vectors, std::span<const int16_t> first,
              std::span<const int16_t> second, std::span<DotPair> out);

}  // namespace remora::search
