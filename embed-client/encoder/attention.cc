#include "embed-client/encoder/attention.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

// Highway compiles this file once for each instruction set, by including it again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "embed-client/encoder/attention.cc"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace remora::embed::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

// Tokens attend four at a time, which shares each load among four sums.
constexpr size_t kGroup = 4;

size_t Padded(size_t count) {
  const size_t lanes = hn::Lanes(Floats());
  return (count + lanes - 1) / lanes * lanes;
}

// `out` (kGroup by `columns`) = `left` (kGroup by `depth`, rows `stride` apart) times `right`.
void Multiply(const float* left, size_t stride, size_t depth, const float* right, size_t columns,
              float* out) {
  const Floats tag;
  for (size_t column = 0; column < columns; column += hn::Lanes(tag)) {
    auto a = hn::Zero(tag);
    auto b = a;
    auto c = a;
    auto d = a;
    for (size_t i = 0; i < depth; ++i) {
      const auto values = hn::LoadU(tag, right + i * columns + column);
      a = hn::MulAdd(hn::Set(tag, left[i]), values, a);
      b = hn::MulAdd(hn::Set(tag, left[stride + i]), values, b);
      c = hn::MulAdd(hn::Set(tag, left[2 * stride + i]), values, c);
      d = hn::MulAdd(hn::Set(tag, left[3 * stride + i]), values, d);
    }
    hn::StoreU(a, tag, out + column);
    hn::StoreU(b, tag, out + columns + column);
    hn::StoreU(c, tag, out + 2 * columns + column);
    hn::StoreU(d, tag, out + 3 * columns + column);
  }
}

// Turns `count` scores, and the padding after them, into their softmax.
void Softmax(float* scores, size_t count, float scale) {
  // A weight this small counts for nothing, and a smaller one would be subnormal, and so slow.
  constexpr float kLowestExponent = -50;
  const Floats tag;
  const size_t lanes = hn::Lanes(tag);
  const size_t padded = Padded(count);
  std::fill(scores + count, scores + padded, -std::numeric_limits<float>::infinity());
  auto most = hn::LoadU(tag, scores);
  for (size_t i = lanes; i < padded; i += lanes) most = hn::Max(most, hn::LoadU(tag, scores + i));
  most = hn::MaxOfLanes(tag, most);
  auto total = hn::Zero(tag);
  for (size_t i = 0; i < padded; i += lanes) {
    const auto exponent = hn::Mul(hn::Sub(hn::LoadU(tag, scores + i), most), hn::Set(tag, scale));
    const auto weight = hn::Exp(tag, hn::Max(hn::Set(tag, kLowestExponent), exponent));
    total = hn::Add(total, weight);
    hn::StoreU(weight, tag, scores + i);
  }
  const auto share = hn::Div(hn::Set(tag, 1), hn::SumOfLanes(tag, total));
  for (size_t i = 0; i < padded; i += lanes)
    hn::StoreU(hn::Mul(hn::LoadU(tag, scores + i), share), tag, scores + i);
}

void Copy(const float* from, size_t count, float* to) {
  const Floats tag;
  size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) hn::StoreU(hn::LoadU(tag, from + i), tag, to + i);
  if (i < count) std::copy(from + i, from + count, to + i);
}

void AttendWithLanes(const AttentionShape& shape, const float* projections, float* output) {
  const size_t head_width = shape.width / shape.heads;
  const size_t padded_width = Padded(head_width);
  const size_t padded_tokens = Padded(shape.tokens);
  const size_t stride = 3 * shape.width;
  const float scale = 1 / std::sqrt(static_cast<float>(head_width));

  std::vector<float> scratch(padded_tokens * (2 * padded_width + kGroup) + 2 * kGroup * padded_width);
  float* const keys = scratch.data();  // A column for each token.
  float* const values = keys + padded_tokens * padded_width;
  float* const weights = values + padded_tokens * padded_width;
  float* const queries = weights + kGroup * padded_tokens;
  float* const mixed = queries + kGroup * padded_width;

  for (size_t head = 0; head < shape.width; head += head_width) {
    for (size_t token = 0; token < shape.tokens; ++token) {
      const float* key = projections + token * stride + shape.width + head;
      for (size_t i = 0; i < head_width; ++i) keys[i * padded_tokens + token] = key[i];
      Copy(key + shape.width, head_width, values + token * padded_width);
    }
    for (size_t first = 0; first < shape.attending; first += kGroup) {
      const size_t count = std::min(kGroup, shape.attending - first);
      for (size_t i = 0; i < count; ++i)
        Copy(projections + (first + i) * stride + head, head_width, queries + i * padded_width);
      // NOLINTBEGIN(readability-suspicious-call-argument): it goes by the likeness of names.
      Multiply(queries, padded_width, head_width, keys, padded_tokens, weights);
      for (size_t i = 0; i < count; ++i) Softmax(weights + i * padded_tokens, shape.tokens, scale);
      Multiply(weights, padded_tokens, shape.tokens, values, padded_width, mixed);
      // NOLINTEND(readability-suspicious-call-argument)
      for (size_t i = 0; i < count; ++i)
        Copy(mixed + i * padded_width, head_width, output + (first + i) * shape.width + head);
    }
  }
}

}  // namespace
}  // namespace remora::embed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace remora::embed {

HWY_EXPORT(AttendWithLanes);

void Attend(const AttentionShape& shape, const float* projections, float* output) {
  HWY_DYNAMIC_DISPATCH(AttendWithLanes)(shape, projections, output);
}

}  // namespace remora::embed
#endif
