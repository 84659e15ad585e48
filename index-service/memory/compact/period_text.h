// The answer to a recall that is only a period: a line for each of its conversations.
#pragma once

#include <cstdint>
#include <string>

#include "common/local_time.h"
#include "index-service/memory/recall/recall.h"

namespace remora::compact {

// Never more than `max_tokens`, which the conversations share equally.
absl::StatusOr<std::string> ListPeriod(memory::Core& core, const memory::RecallQuery& query,
                                       int64_t max_tokens, const ClientZone& zone);

}  // namespace remora::compact
