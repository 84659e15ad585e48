// What is done to a turn's text, which is otherwise kept as it was said.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace remora::capture {

// Without the blocks that Remora injected, and without white space at its ends.
std::string WithoutOwnText(std::string_view text);

// Consecutive parts of at most `characters` each, which end at a line or a word where they can.
std::vector<std::string_view> SplitIntoPieces(std::string_view text, size_t characters);

}  // namespace remora::capture
