#pragma once

#include <functional>

#include "index-service/memory/core/core.h"

namespace remora::consolidation {

// Consolidates, unasked, each agent that has changed since its last run or has something due. Returns when
// the passing of time will next make something due. Cancelled: `keep_going` became false.
absl::StatusOr<absl::Time> ConsolidateDueAgents(memory::Core& core, const std::function<bool()>& keep_going);

}  // namespace remora::consolidation
