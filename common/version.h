#pragma once

#include <string_view>

namespace remora {

// This build's version, as "major.minor.patch".
std::string_view Version();

// Compares dotted versions number by number.
bool IsOlderVersion(std::string_view version, std::string_view than);

}  // namespace remora
