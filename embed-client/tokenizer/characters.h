// The character classes of Hugging Face's BERT tokenizer. Its tables are those of Unicode 8 (9 for
// decomposition), so later changes in ICU's data are ignored to match.
#pragma once

#include <string>

namespace remora::embed {

// Controls other than tab and line ends, format characters, private use, and U+FFFD.
bool IsIgnored(char32_t character);

// All of ASCII's symbols, and Unicode's punctuation.
bool IsPunctuation(char32_t character);

// A CJK ideograph, each of which is a word. Kana and Hangul are not.
bool IsIdeograph(char32_t character);

// The canonical decomposition of `character`, less its non-spacing marks.
std::u32string WithoutAccents(char32_t character);

// Takes no account of context, so a final sigma is lowered like any other.
std::u32string LowerCase(const std::u32string& characters);

}  // namespace remora::embed
