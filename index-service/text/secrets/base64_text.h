#pragma once

#include <string>
#include <string_view>

namespace remora::text {

// The ASCII text that `encoded` starts with, as far as it is that. White space is skipped.
std::string DecodeBase64Text(std::string_view encoded);

}  // namespace remora::text
