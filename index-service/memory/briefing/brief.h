#pragma once

#include <cstdint>
#include <set>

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
  int64_t omitted_rules = 0;  // Among those: the standing ones.
};

// What a context has from before it was resumed.
struct Held {
  std::set<RecordRef> records;
  // When it was last briefed, with the same persona.
  std::optional<absl::Time> briefed;
};

// Every section first gets its share of the budget, so that four hundred rules do not hide where work
// stopped. What is left then goes to the most important. Whatever is `held` keeps its room and is not
// written, so that resuming does not dig up ever less important items.
Briefing Compose(std::span<const Section> sections, const std::optional<std::string>& project, Budget budget,
                 const Held& held = {});

// It needs neither the index nor the model, so it is quick on a service that has just started.
absl::StatusOr<Briefing> Brief(memory::Core& core, const Audience& audience, Budget budget,
                               const Held& held = {});

}  // namespace remora::briefing
