#pragma once

#include <span>
#include <vector>

namespace remora::embed {

using Vector = std::vector<float>;

// Scales `vector` to length 1. Returns false, and leaves it alone, if it is zero or not finite.
[[nodiscard]] bool Normalize(std::span<float> vector);

// Whether two unit vectors of one text came from the same model: equal widths and a cosine of 0.99 or more.
bool Agree(std::span<const float> a, std::span<const float> b);

}  // namespace remora::embed
