#pragma once

#include <string_view>

namespace remora::text {

// Whether an agent's message only says what it is about to do: "Now let me check the tests:". A finding
// before that, as in "The cache is keyed by path, so renames miss it. Let me fix that", makes it more.
bool IsNarration(std::string_view reply);

}  // namespace remora::text
