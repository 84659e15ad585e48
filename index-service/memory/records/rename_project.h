#pragma once

#include <string>

#include "index-service/memory/core/core.h"

namespace remora::memory {

// Moves everything that `agent` has in the project `former` to `project`, as when a repository gains a
// remote. It does so once for each former id, and after that only reads.
absl::Status RenameProject(Core& core, const std::string& agent, const std::string& former,
                           const std::string& project);

}  // namespace remora::memory
