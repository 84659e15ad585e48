// The steps between a search and the cut to the limit. Each takes rows that have a match, best first.
#pragma once

#include <vector>

#include "common/settings/settings.h"
#include "index-service/memory/recall/recalled.h"
#include "index-service/memory/recall/time_cue.h"

namespace remora::memory {

search::Fusion FusionOf(const Settings& settings);

// Whether Reorder can change the order, so that the search must look beyond the limit.
bool Reorders(const Settings& settings);

// Gives each row its signal and score, and sorts them by confidence and prior as far as those count. A
// literal match that was within `limit` stays within it.
void Reorder(const Settings& settings, size_t limit, std::vector<Recalled>& rows);

// Drops the rows below the widest gap in relevance among the first `limit`, if it is wide enough. It ignores
// what merely demotes, and spares literal matches and cued rows. Fused scores have no meaningful gaps.
void Autocut(const Settings& settings, size_t limit, std::vector<Recalled>& rows);

// Gives the rows of `period` their `cue_rank`.
void MarkCued(search::Interval period, std::vector<Recalled>& rows);

// Raises the marked rows to every second, third or fourth place, as the report's certainty says, and counts
// them in it. Returns those that came from beyond the limit.
std::vector<RecordRef> RaiseCued(size_t limit, std::vector<Recalled>& rows, CueReport& report);

}  // namespace remora::memory
