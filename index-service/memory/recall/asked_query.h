// What a recall does only when a person or their agent asks for it, and never for a hook.
#pragma once

#include "common/local_time.h"
#include "index-service/memory/history/list.h"
#include "index-service/memory/recall/recall.h"

namespace remora::memory {

// Adds the shared projects to its scope. Sets its `period` if its text is only that, unless a filter asks for
// something else than conversations, or the agent has none captured.
absl::Status CompleteAskedQuery(Core& core, const ClientZone& zone, RecallQuery& query);

// For a query that has a `period`.
history::ListQuery ListingOfPeriod(const RecallQuery& query);

}  // namespace remora::memory
