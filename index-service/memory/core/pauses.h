// Pauses that belong to a session key. They are rows, so they hold for every client and outlive the service.
#pragma once

#include <string_view>

#include "index-service/memory/core/core.h"

namespace remora::memory {

// In the past if the session has not paused.
absl::StatusOr<absl::Time> SessionPausedUntil(Core& core, std::string_view session_key);

// A time that is not in the future ends the pause. FailedPrecondition: too many sessions have paused.
absl::Status PauseSessionUntil(Core& core, std::string_view session_key, absl::Time until);

}  // namespace remora::memory
