// Normal forms and character classes. Malformed UTF-8 is tolerated: such bytes are never part of a word.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace remora::text {

// The form in which texts are compared: NFKC with case folding.
std::string Fold(std::string_view text);

// Of folded text: "müller" becomes "muller". Only marks that people leave out when they type go: those on
// Latin and Greek letters, and on "ё".
std::string WithoutAccents(std::string folded);

// NFKC alone, for analysis that needs the case.
std::string Normalize(std::string_view text);

enum class CharClass : uint8_t {
  kOther,  // Space, punctuation or a symbol.
  kLower,  // Also combining marks, and the letters of scripts that have spaces but no case.
  kUpper,
  kDigit,
  kUnspaced,  // A letter of a script in which spaces do not delimit words: CJK, Thai and their like.
};

CharClass Classify(char32_t character);

// The class of the character that starts at, or ends just before, `position`; kOther where there is none.
CharClass ClassAt(std::string_view text, size_t position);
CharClass ClassBefore(std::string_view text, size_t position);

constexpr bool IsLetter(CharClass c) { return c == CharClass::kLower || c == CharClass::kUpper; }
constexpr bool IsAlphanumeric(CharClass c) { return IsLetter(c) || c == CharClass::kDigit; }

// The share of the letters in `text` that are Latin; 1 if it has no letters.
float LatinShare(std::string_view text);

enum class Script : uint8_t {
  kOther,
  kJapanese,
  kChinese,
  kKorean,
  kCyrillic,
  kGreek,
  kArabic,
  kHebrew,
  kDevanagari,
  kThai,
};

// The commonest script in `text` beside Latin. Han characters are Chinese unless kana or hangul stand with
// them.
Script OtherScript(std::string_view text);

// Whether `text` is one Han character, which unlike one letter or one kana is a word.
bool IsOneIdeograph(std::string_view text);

}  // namespace remora::text
