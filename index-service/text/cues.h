// Phrases that ranking looks for. They are known in English, and the commonest in Japanese and
// Chinese; a text in another language has none, and is ranked without them.
#pragma once

#include <string_view>

namespace remora::text {

struct Cues {
  bool asks : 1 = false;          // Holds a question, which the next turn may answer.
  bool tells_time : 1 = false;    // "yesterday", "two weeks ago", "since 2019".
  bool tells_change : 1 = false;  // "no longer", "moved to", "instead of".
};

Cues FindCues(std::string_view text);

// Whether a query asks for a time or a duration.
bool AsksWhen(std::string_view query);

// Whether a query asks how things were, rather than how they are.
bool AsksAboutEarlier(std::string_view query);

// Whether `text` starts by limiting or taking back what came before it: "However", "unless".
bool OpensWithQualifier(std::string_view text);

}  // namespace remora::text
