#include "index-service/text/terms.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "common/utf8.h"
#include "index-service/text/stemmer.h"
#include "index-service/text/stop_words.h"
#include "index-service/text/tokens.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

using Visitor = absl::FunctionRef<void(const Term&)>;

// The punctuation inside a token, by level from the outermost: paths, members, words.
constexpr std::array<std::string_view, 3> kSeparators = {"/\\:@", ".", "_-"};

bool IsSeparator(char c) {
  return std::ranges::any_of(kSeparators,
                             [c](std::string_view set) { return set.find(c) != std::string_view::npos; });
}

void VisitWord(std::string_view word, Visitor visit) {
  std::string key = Fold(word);
  if (key.empty() || IsStopWord(key)) return;
  key = WithoutAccents(std::move(key));
  Stem(key);
  visit({.key = key, .written = word, .kind = TermKind::kWord});
}

void VisitCompound(std::string_view compound, Visitor visit) {
  std::string joined;
  for (size_t i = 0; i < compound.size(); ++i) {
    // Between digits a separator carries meaning: 1.10 is not 11.0.
    if (!IsSeparator(compound[i]) ||
        (ClassBefore(compound, i) == CharClass::kDigit && ClassAt(compound, i + 1) == CharClass::kDigit)) {
      joined += compound[i];
    }
  }
  // Stemmed like a word, so that "GitHub Actions" matches "github action" and "check-ins" matches "checkin".
  std::string key = WithoutAccents(Fold(joined));
  Stem(key);
  visit({.key = key, .written = compound, .kind = TermKind::kCompound});
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

void VisitIdentifier(std::string_view identifier, std::span<const std::string_view> levels, Visitor visit) {
  const std::vector<std::string_view> pieces =
      levels.empty() ? WordParts(identifier) : Split(identifier, levels[0]);
  if (pieces.size() > 1) VisitCompound(identifier, visit);
  for (const std::string_view piece : pieces) {
    if (levels.empty()) {
      VisitWord(piece, visit);
    } else {
      VisitIdentifier(piece, levels.subspan(1), visit);
    }
  }
}

void VisitGrams(std::string_view run, Visitor visit) {
  size_t first = 0;
  size_t second = 0;
  utf8::Next(run, second);
  if (second == run.size()) visit({.key = run, .written = run, .kind = TermKind::kGram});
  while (second < run.size()) {
    size_t end = second;
    utf8::Next(run, end);
    const std::string_view gram = run.substr(first, end - first);
    visit({.key = gram, .written = gram, .kind = TermKind::kGram});
    first = second;
    second = end;
  }
}

bool IsPlainWord(std::string_view token) {
  return std::ranges::all_of(token.substr(1), [](char c) { return c >= 'a' && c <= 'z'; }) &&
         IsLetter(ClassAt(token, 0));
}

void VisitToken(const Token& token, Visitor visit) {
  if (token.unspaced) {
    VisitGrams(token.text, visit);
  } else if (IsPlainWord(token.text)) {  // Most are, and need no taking apart.
    VisitWord(token.text, visit);
  } else {
    VisitIdentifier(token.text, kSeparators, visit);
  }
}

}  // namespace

void ForEachTerm(std::string_view text, Visitor visit) {
  const std::string normalized = Normalize(text);
  const std::vector<Token> tokens = Tokens(normalized);
  const std::vector<bool> is_stop_word = FindForeignStopWords(normalized, tokens);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (!is_stop_word[i]) VisitToken(tokens[i], visit);
  }
}

void ForEachTermInAnyContext(std::string_view text, Visitor visit) {
  const std::string normalized = Normalize(text);
  for (const Token& token : Tokens(normalized)) VisitToken(token, visit);
}

}  // namespace remora::text
