#pragma once

#include <string>

namespace remora::text {

// Replaces a folded word with its Snowball stem. The word's script chooses the language, so that a word
// has one stem whatever surrounds it: Latin is read as English, Cyrillic as Russian, and so on. Words of
// other scripts are left alone. Thread-safe.
void Stem(std::string& word);

}  // namespace remora::text
