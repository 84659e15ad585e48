// The form in which sentences and cue phrases are compared.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace remora::text::statements {

// Folded and without accents, and "don't" is "dont". Each Chinese or Japanese character is a word, and so is
// a comma or a colon. A number is "0". A quotation, a code span, a path or a dotted name is "_".
std::vector<std::string> WordsOf(std::string_view text);

}  // namespace remora::text::statements
