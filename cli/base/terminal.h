// Text for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace remora::cli {

// Stored text must not drive the terminal: control characters and direction overrides become visible
// escapes. Each line after the first starts with `indent`.
std::string Printable(std::string_view text, std::string_view indent = "");

// "1 memory", "2 memories".
std::string Count(int64_t number, std::string_view one, std::string_view many);

std::string FormatBytes(int64_t bytes);

}  // namespace remora::cli
