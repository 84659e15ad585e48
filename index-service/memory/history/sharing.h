// A project whose conversations a recall finds from any other, as suits a chat export. Hooks never look
// there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"

namespace remora::history {

// Changes nothing without `shared`. Returns all the projects that are shared. NotFound: it has no records.
absl::StatusOr<std::vector<std::string>> Share(memory::Core& core, const std::string& agent,
                                               const std::string& project, std::optional<bool> shared);

}  // namespace remora::history
