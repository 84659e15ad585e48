#include "index-service/text/unicode.h"

#include <absl/strings/ascii.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "common/utf8.h"

namespace remora::text {
namespace {

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string ToForm(const icu::Normalizer2* (*form)(UErrorCode&), std::string_view text) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(error);
  if (U_FAILURE(error)) return std::string(text);
  std::string out;
  icu::StringByteSink<std::string> sink(&out, static_cast<int32_t>(text.size()));
  normalizer->normalizeUTF8(0, {text.data(), static_cast<int32_t>(text.size())}, sink, nullptr, error);
  return U_FAILURE(error) ? std::string(text) : out;
}

bool IsUnspaced(UChar32 character) {
  // Script extensions, since marks such as the long vowel "ー" belong to no one script.
  static constexpr UChar32 kFirstThai = 0x0E00;
  static constexpr std::array kScripts = {USCRIPT_HAN,  USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_HANGUL,
                                          USCRIPT_THAI, USCRIPT_LAO,      USCRIPT_KHMER,    USCRIPT_MYANMAR};
  return character >= kFirstThai && std::ranges::any_of(kScripts, [&](UScriptCode script) {
           return uscript_hasScript(character, script);
         });
}

}  // namespace

std::string Fold(std::string_view text) {
  if (!IsAscii(text)) return ToForm(&icu::Normalizer2::getNFKCCasefoldInstance, text);
  std::string folded(text);
  absl::AsciiStrToLower(&folded);
  return folded;
}

std::string WithoutAccents(std::string folded) {
  if (IsAscii(folded)) return folded;
  const std::string parts = ToForm(&icu::Normalizer2::getNFDInstance, folded);
  std::string bare;
  bool drops_marks = false;
  for (size_t end = 0; end < parts.size();) {
    const size_t start = end;
    const char32_t character = utf8::Next(parts, end);
    const auto code = static_cast<UChar32>(character);
    if (u_charType(code) != U_NON_SPACING_MARK) {
      drops_marks = uscript_hasScript(code, USCRIPT_LATIN) || uscript_hasScript(code, USCRIPT_GREEK) ||
                    character == U'е';
    } else if (drops_marks) {
      continue;
    }
    bare.append(parts, start, end - start);
  }
  // Unicode does not take these apart.
  absl::StrReplaceAll({{"ø", "o"}, {"ł", "l"}, {"đ", "d"}, {"ı", "i"}, {"æ", "ae"}, {"œ", "oe"}}, &bare);
  return Normalize(bare);
}

std::string Normalize(std::string_view text) {
  return IsAscii(text) ? std::string(text) : ToForm(&icu::Normalizer2::getNFKCInstance, text);
}

CharClass Classify(char32_t character) {
  if (character >= 'a' && character <= 'z') return CharClass::kLower;
  if (character >= 'A' && character <= 'Z') return CharClass::kUpper;
  if (character >= '0' && character <= '9') return CharClass::kDigit;
  if (character < 0x80 || character == utf8::kInvalid) return CharClass::kOther;

  const auto code = static_cast<UChar32>(character);
  const uint32_t category = U_GET_GC_MASK(code);
  if (category & U_GC_ND_MASK) return CharClass::kDigit;
  if (!(category & (U_GC_L_MASK | U_GC_NL_MASK | U_GC_MN_MASK | U_GC_MC_MASK))) return CharClass::kOther;
  if (u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT)) return CharClass::kOther;
  if (IsUnspaced(code)) return CharClass::kUnspaced;
  return (category & (U_GC_LU_MASK | U_GC_LT_MASK)) ? CharClass::kUpper : CharClass::kLower;
}

CharClass ClassAt(std::string_view text, size_t position) {
  if (position >= text.size()) return CharClass::kOther;
  return Classify(utf8::Next(text, position));
}

CharClass ClassBefore(std::string_view text, size_t position) {
  if (position == 0) return CharClass::kOther;
  --position;
  while (position > 0 && utf8::IsContinuation(text[position])) --position;
  return ClassAt(text, position);
}

float LatinShare(std::string_view text) {
  size_t letters = 0;
  size_t latin = 0;
  for (size_t position = 0; position < text.size();) {
    const auto code = static_cast<UChar32>(utf8::Next(text, position));
    if (!u_isalpha(code)) continue;
    ++letters;
    if (uscript_hasScript(code, USCRIPT_LATIN)) ++latin;
  }
  return letters == 0 ? 1 : static_cast<float>(latin) / static_cast<float>(letters);
}

Script OtherScript(std::string_view text) {
  static constexpr std::array<std::pair<UScriptCode, Script>, 10> kScripts = {
      {{USCRIPT_HIRAGANA, Script::kJapanese},
       {USCRIPT_KATAKANA, Script::kJapanese},
       {USCRIPT_HAN, Script::kChinese},
       {USCRIPT_HANGUL, Script::kKorean},
       {USCRIPT_CYRILLIC, Script::kCyrillic},
       {USCRIPT_GREEK, Script::kGreek},
       {USCRIPT_ARABIC, Script::kArabic},
       {USCRIPT_HEBREW, Script::kHebrew},
       {USCRIPT_DEVANAGARI, Script::kDevanagari},
       {USCRIPT_THAI, Script::kThai}}};
  std::map<Script, size_t> letters = {{Script::kOther, 0}};
  for (size_t position = 0; position < text.size();) {
    const auto code = static_cast<UChar32>(utf8::Next(text, position));
    if (!u_isalpha(code) || uscript_hasScript(code, USCRIPT_LATIN)) continue;
    const auto* const known = std::ranges::find_if(
        kScripts, [&](const auto& entry) { return uscript_hasScript(code, entry.first); });
    ++letters[known == kScripts.end() ? Script::kOther : known->second];
  }
  for (const Script script : {Script::kJapanese, Script::kKorean}) {
    if (letters.contains(script)) letters[script] += std::exchange(letters[Script::kChinese], 0);
  }
  return std::ranges::max_element(letters, {}, [](const auto& entry) { return entry.second; })->first;
}

bool IsOneIdeograph(std::string_view text) {
  if (text.empty()) return false;
  size_t end = 0;
  const char32_t character = utf8::Next(text, end);
  return end == text.size() && u_hasBinaryProperty(static_cast<UChar32>(character), UCHAR_IDEOGRAPHIC);
}

}  // namespace remora::text
