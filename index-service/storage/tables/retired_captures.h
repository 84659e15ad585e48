// Finds the captured turns and candidates that have been retired.
#pragma once

#include <string>
#include <vector>

#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"

namespace remora::storage {

// Those of the conversation that `digest` sums up.
absl::StatusOr<std::vector<Memory>> RetiredCapturesOf(Connection& connection, const Episode& digest);

// Whether a retired turn in the project of `turn` has exactly its text.
absl::StatusOr<bool> RepeatsRetiredTurn(Connection& connection, const Memory& turn);

}  // namespace remora::storage
