// What a client needs to keep a copy of the curated memories.
#pragma once

#include <absl/functional/function_ref.h>

#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::memory {

// Tells this store's ids from another's. It is made when it is first asked for.
absl::StatusOr<std::string> StoreId(Core& core);

// Differs after every write to the agent's records.
absl::StatusOr<std::string> PositionOf(Core& core, const std::string& agent);

// Visits those that are current or retired, by id, on one snapshot.
absl::Status ForEachCurated(Core& core, const std::string& agent,
                            absl::FunctionRef<absl::Status(storage::Memory&)> visit);

}  // namespace remora::memory
