#pragma once

#include <string>
#include <string_view>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::briefing {

// `text`, which is from `record`, without the sentences that are outdated or may hold a credential.
absl::StatusOr<std::string> SafeText(memory::Core& core, storage::Connection& snapshot,
                                     const storage::Record& record, std::string_view text);

}  // namespace remora::briefing
