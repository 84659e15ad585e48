#pragma once

#include <string>
#include <string_view>

#include "cli/hooks/event.h"

namespace remora::cli::hooks {

// What to print so that the host gives `text` to its model; at a stop, as the reason to go on. For an empty
// `text`, what lets the host carry on, which is mostly nothing. No reply decides on a permission.
std::string Reply(const Event& event, std::string_view text);

}  // namespace remora::cli::hooks
