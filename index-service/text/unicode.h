#pragma once

#include <string>
#include <string_view>

namespace remora::text {

// The form in which texts are compared: NFKC with case folding.
std::string Fold(std::string_view text);

}  // namespace remora::text
