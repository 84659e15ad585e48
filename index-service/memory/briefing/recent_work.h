// Where work stopped: the briefing's sections about conversations.
#pragma once

#include <vector>

#include "index-service/memory/briefing/sections.h"

namespace remora::briefing {

// The last conversation, on the audience's branch if there is a recent one, and a line each for a few others.
absl::StatusOr<std::vector<Section>> RecentConversations(memory::Core& core, storage::Connection& snapshot,
                                                         const Audience& audience);

// What a compaction may have lost of the audience's own conversation: the request, the user's corrections,
// the to-dos and the failing command.
absl::StatusOr<Section> OwnTask(memory::Core& core, storage::Connection& snapshot, const Audience& audience);

}  // namespace remora::briefing
