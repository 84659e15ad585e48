// Checks of the quality of one agent's records. check_health covers their integrity.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/memory/health/facts.h"
#include "index-service/memory/health/selection.h"

namespace remora::health {

Selection SelectDeepChecks(std::vector<std::string> asked);

struct DeepReport {
  std::vector<std::string> checks_run;
  Facts results;  // By check. One that could not run has only an `error`.
  std::optional<int64_t> undo_run;
};

// A paused call only reports.
absl::StatusOr<DeepReport> DeepCheck(memory::Core& core, const memory::Call& call, const std::string& agent,
                                     bool fix, const Selection& checks);

}  // namespace remora::health
