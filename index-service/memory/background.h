#pragma once

#include <vector>

#include "index-service/memory/core.h"

namespace remora::memory {

// The workers for the tasks in task_kinds.h, most urgent first. Erased text is scrubbed even while the queue
// is switched off.
std::vector<tasks::Worker> BackgroundWorkers(Core& core);

}  // namespace remora::memory
