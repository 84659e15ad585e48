// The memories for which the editor asks before an action. Everything else treats one as locked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/briefing/trigger_index.h"
#include "index-service/memory/changes/edits.h"

namespace remora::briefing {

struct GuardedMemory {
  storage::Memory memory;
  triggers::Triggers triggers;
};

struct GuardChange {
  std::string agent;
  int64_t id = 0;
  bool guard = false;
  memory::Edits edits;
  bool dry_run = false;
};

struct GuardChanged : GuardedMemory {
  int64_t run = 0;  // 0 if nothing changed.
};

// FailedPrecondition: it would be a guard that names no command or file, or that does not hold.
absl::StatusOr<GuardChanged> SetGuard(memory::Core& core, const memory::Call& call,
                                      const GuardChange& change);

// Oldest first. Without `project`, those of every project.
absl::StatusOr<std::vector<GuardedMemory>> ListGuards(memory::Core& core, TriggerIndex& index,
                                                      const std::string& agent,
                                                      const std::optional<std::string>& project);

}  // namespace remora::briefing
