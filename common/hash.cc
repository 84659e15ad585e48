#include "common/hash.h"

#include <fmt/format.h>
#include <xxhash.h>

namespace remora {

uint64_t StableHash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string HexHash(std::string_view bytes) { return fmt::format("{:016x}", StableHash(bytes)); }

}  // namespace remora
