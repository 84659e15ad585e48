#pragma once

#include <string_view>

#include "index-service/memory/core/source_and_metadata.h"

namespace remora::health {

// What a memory's `source` says about who spoke.
enum class Attribution : uint8_t {
  kNone,  // Empty, null, or no JSON at all.
  kAnonymousUser,
  kUnknownType,
  kKnown,
};

inline Attribution AttributionOf(const storage::Memory& memory) {
  const std::string source = memory::CompactJson("source", memory.source).value_or("{}");
  if (source == "{}" || source == "null") return Attribution::kNone;
  const std::string type = memory::ReadStringMembers(source, {"type"}).values.front();
  if (type == "User" && memory.source_id.empty() && memory.speaker.empty())
    return Attribution::kAnonymousUser;
  return memory::IsCanonicalType(type) ? Attribution::kKnown : Attribution::kUnknownType;
}

}  // namespace remora::health
