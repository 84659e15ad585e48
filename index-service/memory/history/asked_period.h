// A text that is nothing but a period of the past, such as "22 December" or "what did we do last Tuesday?".
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string_view>

#include "index-service/text/periods.h"

namespace remora::history {

struct AskedPeriod {
  text::Day first;
  text::Day last;
  // It asks what happened then. Otherwise, in a prompt, it may as well answer a question of the agent's.
  bool is_question = false;
};

// `now` is what the asker's clock shows, read as UTC. A day or a month without a year is the latest that has
// begun. A month or a year by itself could be a name or a number, and needs a preposition: "in May".
std::optional<AskedPeriod> PeriodAskedFor(std::string_view text, absl::Time now);

}  // namespace remora::history
