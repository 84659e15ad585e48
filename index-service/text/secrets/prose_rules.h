#pragma once

#include <string_view>

namespace remora::text {

// Given what follows a noun such as "password", removes the words that lead to its value: " for the VPN is ".
// Returns false, and removes nothing, if there are none.
bool SkipToStatedValue(std::string_view& text);

}  // namespace remora::text
