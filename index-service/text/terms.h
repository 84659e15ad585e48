// The units in which the word channel indexes records and reads queries.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

namespace remora::text {

enum class TermKind : uint8_t {
  kWord,      // A word, or one part of an identifier.
  kCompound,  // Several parts with their punctuation and case removed; the parts are terms as well.
  kGram,      // Two adjacent characters of an unspaced script, or one that stands alone.
};

struct Term {
  std::string_view key;      // Folded and stemmed: equal keys match.
  std::string_view written;  // Its place in the normalised text.
  TermKind kind = TermKind::kWord;
};

// Visits the terms of `text` in order, repeats included and stop words left out. The views last only for
// the visit. An identifier gives a compound at each level of its structure, so "ui/seat_map.ts" is found by
// "seat_map.ts", "SeatMap" and "seat". Thread-safe.
void ForEachTerm(std::string_view text, absl::FunctionRef<void(const Term&)> visit);

// Likewise, but leaves out English stop words only, so that a phrase has the same terms whatever stands
// around it.
void ForEachTermInAnyContext(std::string_view text, absl::FunctionRef<void(const Term&)> visit);

}  // namespace remora::text
