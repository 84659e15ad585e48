// Which lessons a new conversation is likeliest to need, before it has said anything.
#pragma once

#include <vector>

#include "index-service/memory/briefing/audience.h"
#include "index-service/memory/core/core.h"

namespace remora::briefing {

// Orders `lessons`, which come newest first, by how many of the project's latest prompts called for each. The
// newest rule goes before all for a week, since no prompt has had the time to. It reads stored vectors, and
// needs neither the resident index nor the model.
absl::Status OrderByDemand(memory::Core& core, storage::Connection& snapshot, const Audience& audience,
                           std::vector<storage::Memory>& lessons);

}  // namespace remora::briefing
