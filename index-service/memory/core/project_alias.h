#pragma once

#include <string>

#include <absl/status/statusor.h>
#include "index-service/memory/core/core.h"
#include "index-service/storage/tables/project_table.h"

namespace remora::memory {

// The project that `name` is an alias of, or else `name`.
inline absl::StatusOr<std::string> ResolveProject(const Core& core, const std::string& agent,
                                                  const std::string& name) {
  if (agent.empty() || name.empty()) return name;
  return core.Read(
      [&](storage::Connection& snapshot) { return storage::ProjectTable(snapshot, agent).Resolve(name); });
}

}  // namespace remora::memory
