// The little that comparing claims needs to know of English. Words are folded and stemmed.
#pragma once

#include <cstddef>
#include <string>

namespace remora::claims {

// One word for all that mean the same. Empty for one that only frames a statement, such as "always".
std::string CanonicalWord(const std::string& stem);

// One word for all the alternatives that exclude each other, such as "tab" and "space". Any other is its own.
const std::string& FamilyOf(const std::string& word);

// Whether `word` only names what `tool` is for, as "install" does for "pip".
bool IsPurposeOf(const std::string& tool, const std::string& word);

// Whether a claim with so many `other_words` says the same without `word`, such as "add" or "file".
bool GoesWithoutSaying(const std::string& word, size_t other_words);

}  // namespace remora::claims
