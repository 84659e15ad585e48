#pragma once

#include <span>
#include <string>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/core/core.h"

namespace remora::briefing {

// What last fixed these errors in the audience's project, if anything did. It needs neither the index nor the
// model.
absl::StatusOr<Block> RemindOnFailure(memory::Core& core, const Audience& audience, const Context& context,
                                      std::span<const std::string> errors);

}  // namespace remora::briefing
