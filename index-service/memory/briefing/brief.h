#pragma once

#include <cstdint>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/briefing/sections.h"
#include "index-service/memory/core/core.h"

namespace remora::briefing {

struct Budget {
  int64_t tokens = 1000;
  size_t bytes = SIZE_MAX;
};

struct Briefing : Block {
  int64_t tokens = 0;
  int64_t omitted = 0;
};

// Every section first gets its share of the budget, so that four hundred rules do not hide where work
// stopped. What is left then goes to the most important.
Briefing Compose(std::span<const Section> sections, const std::optional<std::string>& project, Budget budget);

// It needs neither the index nor the model, so it is quick on a service that has just started.
absl::StatusOr<Briefing> Brief(memory::Core& core, const Audience& audience, Budget budget);

}  // namespace remora::briefing
