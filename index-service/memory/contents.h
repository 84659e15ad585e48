#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core.h"
#include "index-service/memory/recalled.h"

namespace remora::memory {

struct Contents {
  std::vector<Recalled> items;        // Whole, in the order asked for.
  std::vector<std::string> missing;   // Malformed, unknown and other agents' refs, alike.
  std::vector<std::string> deferred;  // Refs to ask for again, because the budget was spent.
  std::optional<int64_t> budget_chars;
};

absl::StatusOr<Contents> GetContents(Core& core, const std::string& agent,
                                     const std::vector<std::string>& refs);

}  // namespace remora::memory
