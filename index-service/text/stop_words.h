#pragma once

#include <string_view>
#include <vector>

#include "index-service/text/tokens.h"

namespace remora::text {

// Whether a folded word is an English function word, which says nothing of a text's subject.
bool IsStopWord(std::string_view word);

// For each of the `tokens` of the normalised `text`, whether it is a function word of German, Spanish,
// French, Italian, Portuguese, Dutch, Polish or Russian. One that is also an English word or a name in
// programming
// ("die", "bin", "os") counts only near one that can only be of its language ("und"). Acronyms, identifiers,
// words in backticks and words with a capital inside a sentence never count.
std::vector<bool> FindForeignStopWords(std::string_view text, const std::vector<Token>& tokens);

}  // namespace remora::text
