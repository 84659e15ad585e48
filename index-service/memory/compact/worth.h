// Which rows earn their tokens. Entries are best first, and stay so.
#pragma once

#include <vector>

#include "index-service/memory/compact/entry.h"

namespace remora::compact {

// Drops an agent's narration, a user's bare approvals, and the rows that score far below the best of the
// others. A literal match and a row of a cued period are never too weak. Returns whether any row went.
bool DropWeak(std::vector<Entry>& entries);

// Drops a row whose text a better one has, a captured row whose words a stored one holds, and a digest whose
// request and outcome are both there as turns.
void DropRepeats(std::vector<Entry>& entries);

}  // namespace remora::compact
