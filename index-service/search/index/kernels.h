// The loops over vectors. Each runs the widest instructions that the processor has; the arithmetic is in
// integers, so all give the same result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace remora::search {

// The kernels work on widths that are a multiple of this; pad with zeros.
inline constexpr size_t kKernelStep = 32;

struct DotPair {
  int32_t first = 0;
  int32_t second = 0;

  friend bool operator==(const DotPair&, const DotPair&) = default;
};

// Sets out[i] to the dot products of vectors[i] with `first` and with `second`, whose size is the width. A
// scan is bound by memory, so the second product is nearly free. The sums must fit in 32 bits.
void DotPairs(std::span<const int8_t* const> vectors, std::span<const int16_t> first,
              std::span<const int16_t> second, std::span<DotPair> out);

// Adds weights[i] times vectors[i] to `sums`, whose size is the width. They must fit in 32 bits.
void AddWeighted(std::span<const int8_t* const> vectors, std::span<const int32_t> weights,
                 std::span<int32_t> sums);

// Sign bits lie in groups of this many vectors: the first byte of each, then the second of each, and so on.
// One shuffle instruction then looks up four dimensions of a whole register of vectors.
inline constexpr size_t kSignGroup = 64;
// A table says what each value of four sign bits adds to a vector's sum.
inline constexpr size_t kTableEntries = 16;
inline constexpr int kLargestTableEntry = 31;  // Eight of them fit in a byte.
inline constexpr size_t kWidestSigned = 8192;  // Any wider, and a sum might not fit in 16 bits.

// Writes the signs of `vector` * `weight` - `pivot` as vector `number` of `group`. The products must fit in
// 16 bits.
void PutSigns(const int8_t* vector, int16_t weight, std::span<const int16_t> pivot, size_t number,
              uint8_t* group);

// Sets sums[i] to the total of what vector i of `groups` looks up in `tables`, one for every four dimensions.
// `sums` has a place for each vector of a whole number of groups.
void SumSigns(const uint8_t* groups, std::span<const uint8_t> tables, std::span<uint16_t> sums);

}  // namespace remora::search
