#pragma once

#include <span>
#include <string>

#include "index-service/memory/capture/arrival.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::capture {

// Once the batch's turns are stored: ties memories and episodes to the exchanges that they came from. The
// calls in a transcript say so exactly. For the other memories of that time, their words and their
// conversation do.
absl::Status LinkToSources(storage::Connection& connection, const storage::LockedAgent& agent,
                           const Batch& batch, const std::string& project, std::span<Arrival> arrivals);

}  // namespace remora::capture
