// Which new section was edited from which old one.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "index-service/storage/records.h"

namespace remora::sourced {

// For each of `gone`, the index of its successor in `fresh`, if it has one: the most alike under the same
// heading, or one anywhere that shares most of its terms.
std::vector<std::optional<size_t>> FindSuccessors(std::span<const storage::Memory> gone,
                                                  std::span<const storage::Memory> fresh);

}  // namespace remora::sourced
