#pragma once

#include "index-service/memory/core/core.h"

namespace remora::memory {

// Mends what the service did while its clock was ahead: a memory that was superseded "now" ends now, one that
// was retired as expired holds again, and a project's erasure no longer covers what is said from here on. It
// writes only if it finds something. Call it at the start, and when the clock has been set back.
absl::Status MendFutureStamps(Core& core);

}  // namespace remora::memory
