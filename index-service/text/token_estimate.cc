#include "index-service/text/token_estimate.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/utf8.h"
#include "index-service/text/stop_words.h"

namespace remora::text {
namespace {

// The scripts that the vocabulary knows well. Any other character is charged its bytes, which is the most
// that it can take.
struct ScriptCost {
  char32_t first = 0;
  char32_t last = 0;
  double tokens = 0;
};
constexpr std::array<ScriptCost, 9> kScriptCosts = {{
    {0x0400, 0x045F, 1},     // Cyrillic.
    {0x0621, 0x064A, 1.25},  // Arabic.
    {0x0900, 0x097F, 2},     // Devanagari.
    {0x0E01, 0x0E5B, 2},     // Thai.
    {0x2010, 0x2027, 2},     // Dashes, quotes and the ellipsis.
    {0x3000, 0x30FF, 1.25},  // CJK punctuation and kana.
    {0x4E00, 0x9FFF, 2.25},  // Han.
    {0xAC00, 0xD7A3, 2},     // Hangul.
    {0xFF01, 0xFF5E, 2},     // Full-width ASCII.
}};

bool IsConsonant(char letter) {
  return std::string_view("aeiouy").find(absl::ascii_tolower(letter)) == std::string_view::npos;
}

// Capitals, then small letters. Unpronounceable runs, as in a hash, take more tokens.
double WordTokens(std::string_view word) {
  if (IsStopWord(word)) return 1;
  int sixths = 0;
  int consonants = 0;
  for (size_t i = 0; i < word.size(); ++i) {
    consonants = IsConsonant(word[i]) ? consonants + 1 : 0;
    sixths += (i > 0 && absl::ascii_isupper(word[i]) ? 4 : 2) + (consonants > 2 ? 3 : 0);
  }
  return std::ceil(sixths / 6.0);
}

// Of ASCII that is neither a letter nor a digit. `rest` is what follows it.
double MarkTokens(char mark, std::string_view rest) {
  if (mark == ' ') return !rest.empty() && (absl::ascii_isalpha(rest[0]) || rest.starts_with("  ")) ? 0.1 : 1;
  if (std::string_view("\"\\\n\r\t").find(mark) != std::string_view::npos) return 1.5;  // Escaped.
  return absl::ascii_iscntrl(mark) ? 4 : 1;
}

double TypicalWordTokens(std::string_view word) { return std::max(1.0, std::floor(WordTokens(word) / 2)); }

double TypicalMarkTokens(char mark, std::string_view rest) {
  return mark == ' ' && !rest.empty() && !absl::ascii_isdigit(rest[0]) ? 0.05 : 1;
}

int64_t Count(std::string_view text, double (*word_tokens)(std::string_view),
              double (*mark_tokens)(char, std::string_view)) {
  double tokens = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    const auto skip = [&](bool (*is)(unsigned char)) {
      while (at < text.size() && is(text[at])) ++at;
    };
    if (absl::ascii_isalpha(text[at])) {
      skip(absl::ascii_isupper);
      skip(absl::ascii_islower);
      tokens += word_tokens(text.substr(start, at - start));
    } else if (absl::ascii_isdigit(text[at])) {
      skip(absl::ascii_isdigit);
      tokens += std::ceil(static_cast<double>(at - start) / 3);
    } else if (const char32_t character = utf8::Next(text, at); character < 0x80) {
      tokens += mark_tokens(text[start], text.substr(at));
    } else {
      const auto* script = std::ranges::find_if(kScriptCosts, [&](const ScriptCost& known) {
        return known.first <= character && character <= known.last;
      });
      tokens += script != kScriptCosts.end() ? script->tokens : static_cast<double>(at - start);
    }
  }
  return static_cast<int64_t>(std::ceil(tokens));
}

}  // namespace

int64_t EstimateTokens(std::string_view text) { return Count(text, WordTokens, MarkTokens); }

int64_t TypicalTokens(std::string_view text) { return Count(text, TypicalWordTokens, TypicalMarkTokens); }

}  // namespace remora::text
