#include "index-service/text/statements/words.h"

#include <algorithm>
#include <array>

#include "common/utf8.h"
#include "index-service/text/unicode.h"

namespace remora::text::statements {
namespace {

// Empty unless `c` opens a quotation.
std::string_view CloserOf(char32_t c) {
  switch (c) {
    case U'"':
      return "\"";
    case U'`':
      return "`";
    case U'“':
      return "”";
    case U'„':
      return "“";
    case U'«':
      return "»";
    case U'「':
      return "」";
    default:
      return {};
  }
}

std::string_view LettersAt(std::string_view text, size_t start) {
  size_t end = start;
  while (IsAlphanumeric(ClassAt(text, end))) utf8::Next(text, end);
  return text.substr(start, end - start);
}

// Steps past the word at `position`.
std::string TakeWord(std::string_view text, size_t& position) {
  static constexpr auto kContractions =
      std::to_array<std::string_view>({"t", "s", "m", "d", "re", "ve", "ll"});
  std::string word(LettersAt(text, position));
  position += word.size();
  if (word[0] >= '0' && word[0] <= '9') word = "0";
  while (position < text.size()) {
    size_t next = position;
    const char32_t joint = utf8::Next(text, next);
    const std::string_view rest = LettersAt(text, next);
    if ((joint == U'.' || joint == U'/' || joint == U'_') && !rest.empty()) {
      if (word != "0") word = "_";
    } else if ((joint == U'\'' || joint == U'’') && std::ranges::count(kContractions, rest) > 0) {
      word += rest;
    } else {
      break;
    }
    position = next + rest.size();
  }
  return word;
}

}  // namespace

std::vector<std::string> WordsOf(std::string_view text) {
  const std::string folded = WithoutAccents(Fold(text));
  std::vector<std::string> words;
  size_t position = 0;
  while (position < folded.size()) {
    const size_t start = position;
    const char32_t c = utf8::Next(folded, position);
    const CharClass type = Classify(c);
    if (IsAlphanumeric(type)) {
      position = start;
      words.push_back(TakeWord(folded, position));
    } else if (type == CharClass::kUnspaced || c == U':') {
      words.push_back(folded.substr(start, position - start));
    } else if (c == U',' || c == U';' || c == U'、' || c == U'—') {
      words.emplace_back(",");
    } else if (const std::string_view closer = CloserOf(c); !closer.empty()) {
      const size_t end = folded.find(closer, position);
      if (end == std::string::npos) continue;
      position = end + closer.size();
      words.emplace_back("_");
    }
  }
  return words;
}

}  // namespace remora::text::statements
