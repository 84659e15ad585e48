#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace remora {

// A fast hash that is the same in every process and release, so it may be stored. Not for secrets.
uint64_t StableHash(std::string_view bytes);

// The same, as 16 hexadecimal digits.
std::string HexHash(std::string_view bytes);

}  // namespace remora
