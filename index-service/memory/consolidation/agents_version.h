#pragma once

#include <optional>
#include <span>

#include "index-service/storage/records.h"

namespace remora::consolidation {

// Whether the agent stored `memory` on being told `candidate`, and put it in words of its own. `siblings` are
// the candidates of the same prompt, of which a memory stands for one.
bool IsAgentsVersion(const storage::Memory& memory, const storage::Memory& candidate,
                     std::span<const storage::Memory> siblings, std::optional<float> cosine);

}  // namespace remora::consolidation
