// Erasures hold in whole copies of the store too: one that is restored, and those that Remora keeps beside
// it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/tables/tombstone_table.h"

namespace remora::memory {

using TombstonesByAgent = std::map<std::string, std::vector<storage::Tombstone>>;

absl::StatusOr<TombstonesByAgent> AllTombstones(storage::Connection& connection);

// Gives `target` the tombstones that it lacks, and erases what they cover. Returns how many records that
// takes or shortens.
absl::StatusOr<int64_t> CarryErasures(Core& core, const TombstonesByAgent& tombstones,
                                      storage::Connection& target);

// Erases from the copies that restores have left. The copy from before an upgrade holds nothing else that the
// store lacks, so it is removed. So is a log that was set aside, if it holds erased words.
absl::Status ScrubKeptCopies(Core& core);

}  // namespace remora::memory
