#pragma once

#include <absl/time/time.h>

#include <string>
#include "common/store/traits.h"

namespace remora::memory {

// What a use case knows about the request that it serves.
struct Call {
  absl::Time deadline = absl::InfiniteFuture();
  std::string request_id;   // Unless empty, a write with this id takes effect once.
  std::string client;       // Tells clients and their sessions apart, for notices that each should see once.
  bool paused = false;      // The guard skips plain writes while paused; repairs must check this.
  bool only_reads = false;  // The caller may not write for this agent, so its recalls are not counted.
  Provenance by;            // For the text that it writes.
};

}  // namespace remora::memory
