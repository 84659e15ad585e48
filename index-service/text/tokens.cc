#include "index-service/text/tokens.h"

#include <algorithm>
#include <array>
#include <string>

#include "common/utf8.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

template <typename Predicate>
size_t SkipWhile(std::string_view text, size_t position, Predicate matches) {
  for (size_t next = position; next < text.size() && matches(Classify(utf8::Next(text, next)));)
    position = next;
  return position;
}

// The length of the punctuation at `position`, if it ties the word before it to one after it.
size_t TieLength(std::string_view text, size_t position) {
  const size_t end = text.find_first_not_of("_-./\\:@", position);
  if (end == position || !IsAlphanumeric(ClassAt(text, end))) return 0;
  const std::string_view tie = text.substr(position, end - position);
  const bool is_prose = tie.starts_with("...") || tie.starts_with("--");
  return is_prose ? 0 : tie.size();
}

// The length of the suffix that makes "C++" and "F#" words of their own.
size_t LanguageSuffixLength(std::string_view text, size_t position) {
  for (const std::string_view suffix : {"++", "#"}) {
    if (text.substr(position).starts_with(suffix) &&
        !IsAlphanumeric(ClassAt(text, position + suffix.size()))) {
      return suffix.size();
    }
  }
  return 0;
}

size_t SpacedTokenEnd(std::string_view text, size_t start) {
  size_t end = SkipWhile(text, start, IsAlphanumeric);
  if (end - start == 1) end += LanguageSuffixLength(text, end);
  while (const size_t tie = TieLength(text, end)) end = SkipWhile(text, end + tie, IsAlphanumeric);
  return end;
}

struct Clitic {
  size_t length = 0;
  bool negates = false;
};

Clitic CliticAt(std::string_view text, size_t position) {
  static constexpr std::array<std::string_view, 7> kClitics = {"s", "t", "d", "m", "ll", "re", "ve"};
  for (const std::string_view apostrophe : {"'", "’"}) {
    if (!text.substr(position).starts_with(apostrophe)) continue;
    const size_t start = position + apostrophe.size();
    const size_t end = SkipWhile(text, start, IsAlphanumeric);
    const std::string letters = Fold(text.substr(start, end - start));
    if (std::ranges::find(kClitics, letters) != kClitics.end()) return {end - position, letters == "t"};
  }
  return {};
}

bool StartsCamelPart(std::string_view word, size_t position, size_t next) {
  if (ClassAt(word, position) != CharClass::kUpper) return false;
  const CharClass before = ClassBefore(word, position);
  if (before == CharClass::kLower) return true;
  // The last capital of "HTTPReply" starts a word, but that of "URLs" does not.
  return before != CharClass::kOther && ClassAt(word, next) == CharClass::kLower && word.substr(next) != "s";
}

void AppendSplitAtNumber(std::string_view part, std::vector<std::string_view>& parts) {
  const auto is_digit = [](CharClass c) { return c == CharClass::kDigit; };
  const size_t letters = SkipWhile(part, 0, IsLetter);
  const size_t cut = letters > 0 ? letters : SkipWhile(part, 0, is_digit);
  const size_t end = letters > 0 ? SkipWhile(part, cut, is_digit) : SkipWhile(part, cut, IsLetter);
  if (cut < end && end == part.size()) {
    parts.push_back(part.substr(0, cut));
    part.remove_prefix(cut);
  }
  parts.push_back(part);
}

}  // namespace

std::vector<Token> Tokens(std::string_view text) {
  std::vector<Token> tokens;
  size_t position = 0;
  while (position < text.size()) {
    const size_t start = position;
    const CharClass first = Classify(utf8::Next(text, position));
    if (first == CharClass::kUnspaced) {
      position = SkipWhile(text, position, [](CharClass c) { return c == CharClass::kUnspaced; });
      tokens.push_back({.text = text.substr(start, position - start), .unspaced = true});
    } else if (first != CharClass::kOther) {
      position = SpacedTokenEnd(text, start);
      const Clitic clitic = CliticAt(text, position);
      if (!clitic.negates) tokens.push_back({.text = text.substr(start, position - start)});
      position += clitic.length;
    }
  }
  return tokens;
}

std::vector<std::string_view> WordParts(std::string_view word) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t next = 0; next < word.size();) {
    const size_t position = next;
    utf8::Next(word, next);
    if (!StartsCamelPart(word, position, next)) continue;
    AppendSplitAtNumber(word.substr(start, position - start), parts);
    start = position;
  }
  AppendSplitAtNumber(word.substr(start), parts);
  return parts;
}

}  // namespace remora::text
