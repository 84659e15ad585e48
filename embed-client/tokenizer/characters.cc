#include "embed-client/tokenizer/characters.h"

#include <absl/strings/ascii.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <utility>

namespace remora::embed {
namespace {

int UnicodeVersionOf(char32_t character) {
  std::array<uint8_t, U_MAX_VERSION_LENGTH> age{};
  u_charAge(static_cast<UChar32>(character), age.data());
  return age[0];
}

// Whether Unicode 8 put `character` in one of `categories`, a mask.
bool HadCategory(char32_t character, uint32_t categories) {
  switch (character) {  // These have since moved into or out of a category that matters here.
    case 0x166D:
    case 0x111C9:
      return (categories & U_GC_PO_MASK) != 0;
    case 0x1734:
    case 0x1171E:
      return (categories & U_GC_MN_MASK) != 0;
    case 0x1885:
    case 0x1886:
    case 0xA9BD:
      return false;
    default:
      return (U_GET_GC_MASK(static_cast<UChar32>(character)) & categories) != 0 &&
             UnicodeVersionOf(character) <= 8;
  }
}

}  // namespace

bool IsIgnored(char32_t character) {
  if (character == '\t' || character == '\n' || character == '\r') return false;
  return character == 0xFFFD || HadCategory(character, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
}

bool IsPunctuation(char32_t character) {
  if (character < 0x80) return absl::ascii_ispunct(static_cast<unsigned char>(character));
  return HadCategory(character, U_GC_P_MASK);
}

bool IsIdeograph(char32_t character) {
  // Extension E begins at U+2B820, but the reference takes it from U+2B920.
  static constexpr std::array<std::pair<char32_t, char32_t>, 7> kRanges{{
      {0x3400, 0x4DBF},
      {0x4E00, 0x9FFF},
      {0xF900, 0xFAFF},
      {0x20000, 0x2A6DF},
      {0x2A700, 0x2B81F},
      {0x2B920, 0x2CEAF},
      {0x2F800, 0x2FA1F},
  }};
  return std::ranges::any_of(
      kRanges, [&](auto range) { return range.first <= character && character <= range.second; });
}

std::u32string WithoutAccents(char32_t character) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* nfd = icu::Normalizer2::getNFDInstance(error);
  icu::UnicodeString parts;
  if (nfd == nullptr || !nfd->getDecomposition(static_cast<UChar32>(character), parts) ||
      UnicodeVersionOf(character) > 9) {
    parts.setTo(static_cast<UChar32>(character));
  }
  std::u32string kept;
  for (int32_t i = 0; i < parts.length(); i = parts.moveIndex32(i, 1)) {
    const auto part = static_cast<char32_t>(parts.char32At(i));
    if (!HadCategory(part, U_GC_MN_MASK)) kept += part;
  }
  return kept;
}

std::u32string LowerCase(const std::u32string& characters) {
  std::u32string lower;
  for (const char32_t character : characters) {
    lower += static_cast<char32_t>(u_tolower(static_cast<UChar32>(character)));
    if (character == U'İ') lower += U'\u0307';  // The one letter that lowers to two characters.
  }
  return lower;
}

}  // namespace remora::embed
