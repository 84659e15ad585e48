// The work behind each kind of queued task: embedding, adopting imported vectors, and scrubbing.
#pragma once

#include <vector>

#include "index-service/memory/core/core.h"

namespace remora::memory {

// The workers for the tasks in task_kinds.h, most urgent first. Erased text is scrubbed even while the queue
// is switched off.
std::vector<tasks::Worker> BackgroundWorkers(Core& core);

// Does the work of these embedding tasks now, and returns an outcome for each. Unavailable: the embedder is
// down.
std::vector<absl::Status> EmbedRecords(Core& core, std::span<const tasks::Task> batch);

}  // namespace remora::memory
