// The lines that an editor shows to the user, and not to the model.
#pragma once

#include <optional>
#include <string>

#include "index-service/memory/briefing/audience.h"
#include "index-service/memory/core/core.h"

namespace remora::briefing {

// What has been learnt in the project since the user was last told, and how to undo it. Nullopt if nothing
// has; empty if none of it holds any more.
absl::StatusOr<std::optional<std::string>> NewsFor(memory::Core& core, const Audience& audience);

std::string NoticeOfOmittedRules(int64_t omitted);

}  // namespace remora::briefing
