// The words of each cue.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "index-service/text/statements/cues.h"

namespace remora::text::statements {

inline constexpr size_t kLanguages = 11;

struct Phrases {
  Cue cue;
  // English, German, Spanish, French, Italian, Portuguese, Dutch, Polish, Russian, Japanese and Chinese.
  // Phrases are separated by "|". One with "^" opens a clause, one with "$" ends the sentence, and one with
  // "*" may have any ending.
  std::array<std::string_view, kLanguages> by_language;
};

std::span<const Phrases> AllPhrases();

// Whether a clause is still at its opening after `word`, as after "please".
bool IsCourtesy(std::string_view word);

}  // namespace remora::text::statements
