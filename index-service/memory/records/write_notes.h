// What the reply to a write says besides its outcome.
#pragma once

#include <optional>
#include <string>

#include "index-service/memory/core/core.h"

namespace remora::memory {

struct AheadOfClock {
  std::string timestamp;
  absl::Duration by;
};

struct WriteNotes {
  std::optional<bool> vectors_ready;  // Otherwise they are queued. Unset without an embedder.
  bool has_passages = false;
  std::optional<AheadOfClock> ahead;
};

WriteNotes NotesOn(Core& core, std::string_view text, const RecordVectors& vectors);

// A time in the future is usually a wrong clock or zone. As FUTURE_TIMESTAMP_MODE says, it is noted, refused
// or let be.
absl::StatusOr<std::optional<AheadOfClock>> CheckAgainstClock(const Core& core, const std::string& timestamp);

}  // namespace remora::memory
