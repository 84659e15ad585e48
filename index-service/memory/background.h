#pragma once

#include <vector>

#include "index-service/memory/core.h"

namespace remora::memory {

// The workers for the tasks in task_kinds.h, most urgent first. Without an embedder, only those that need
// none.
std::vector<tasks::Worker> BackgroundWorkers(Core& core);

}  // namespace remora::memory
