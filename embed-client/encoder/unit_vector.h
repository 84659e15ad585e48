#pragma once

#include <span>

namespace remora::embed {

// Scales `vector` to length 1. Returns false, and leaves it alone, if it is zero or not finite.
[[nodiscard]] bool Normalize(std::span<float> vector);

}  // namespace remora::embed
