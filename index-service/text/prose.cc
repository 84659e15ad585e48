#include "index-service/text/prose.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "common/hash.h"
#include "common/utf8.h"
#include "index-service/text/patterns.h"
#include "index-service/text/tokens.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

constexpr uint64_t kRunBase = 0x9E3779B97F4A7C15;

uint64_t BaseToThe(size_t exponent) {
  uint64_t power = 1;
  for (uint64_t square = kRunBase; exponent > 0; exponent >>= 1U, square *= square) {
    if ((exponent & 1U) != 0) power *= square;
  }
  return power;
}

// Whether the line break at `at` only wraps a sentence.
bool IsWrap(std::string_view text, size_t at) {
  constexpr size_t kShortestWrappedLine = 50;
  return at >= kShortestWrappedLine &&
         text.substr(at - kShortestWrappedLine, kShortestWrappedLine).find('\n') == std::string_view::npos &&
         (IsAlphanumeric(ClassBefore(text, at)) || text[at - 1] == ',') && IsLetter(ClassAt(text, at + 1));
}

// Whether the full stop that ends `start` belongs to an abbreviation, or to the number of a list's item.
bool EndsWithAbbreviation(std::string_view start) {
  static const LazyRE2 abbreviation = {R"((?i)(?:\b(?:e\.g|i\.e|vs|cf|mrs?|ms|dr|st)|^\s*\d{1,2})\.$)",
                                       kBytes};
  constexpr size_t kLongest = 8;
  return PartialMatch(start.substr(start.size() - std::min(start.size(), kLongest)), abbreviation);
}

size_t FirstSentenceSize(std::string_view text) {
  size_t end = 0;
  for (bool ended = false; !ended && end < text.size();) {
    const size_t at = end;
    const char32_t c = utf8::Next(text, end);
    if (c == U'.' || c == U'!' || c == U'?') {
      while (end < text.size() && std::string_view("\"')*_`").find(text[end]) != std::string_view::npos)
        ++end;
      ended =
          end < text.size() && absl::ascii_isspace(text[end]) && !EndsWithAbbreviation(text.substr(0, end));
    } else {
      ended = c == U'。' || c == U'！' || c == U'？' || (c == U'\n' && !IsWrap(text, at));
    }
  }
  while (end < text.size() && absl::ascii_isspace(text[end])) ++end;
  return end;
}

// A character of an unspaced script is a word. A point between digits is a part of one, and so are the
// signs of "C++" and "C#".
void ForEachFoldedWord(std::string_view sentence, absl::FunctionRef<void(std::string_view)> visit) {
  const std::string folded = Fold(sentence);
  const std::string_view text = folded;
  size_t start = 0;
  for (size_t end = 0; end < text.size();) {
    const size_t at = end;
    const char32_t c = utf8::Next(text, end);
    const CharClass kind = Classify(c);
    if (IsAlphanumeric(kind) || (c == U'.' && ClassBefore(text, at) == CharClass::kDigit &&
                                 ClassAt(text, end) == CharClass::kDigit)) {
      continue;
    }
    const bool ends_name = (c == U'+' || c == U'#') && at > start && at - start <= 2 &&
                           absl::ascii_isalpha(text[start]) && !IsAlphanumeric(ClassAt(text, end));
    if (ends_name) continue;
    if (at > start) visit(text.substr(start, at - start));
    if (kind == CharClass::kUnspaced) visit(text.substr(at, end - at));
    start = end;
  }
  if (start < text.size()) visit(text.substr(start));
}

// Whether a word such as "LedgerAdapter" has a part that `is_wanted` accepts.
bool HasPart(std::string_view sentence, absl::FunctionRef<bool(uint64_t)> is_wanted) {
  static const LazyRE2 camel_case = {R"(([\pL\d]*\p{Ll}\p{Lu}[\pL\d]*))"};
  const auto has_hump = [](char first, char second) {
    return absl::ascii_islower(first) && absl::ascii_isupper(second);
  };
  if (std::ranges::adjacent_find(sentence, has_hump) == sentence.end()) return false;
  re2::StringPiece rest(sentence.data(), sentence.size());
  for (re2::StringPiece word; RE2::FindAndConsume(&rest, *camel_case, &word);) {
    if (std::ranges::any_of(WordParts({word.data(), word.size()}),
                            [&](std::string_view part) { return is_wanted(StableHash(Fold(part))); }))
      return true;
  }
  return false;
}

}  // namespace

Prose::Prose(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(sentences_.back().size())) {
    sentences_.push_back(text.substr(0, FirstSentenceSize(text)));
    first_words_.push_back(prefixes_.size() - 1);
    ForEachFoldedWord(sentences_.back(), [this](std::string_view word) {
      prefixes_.push_back((prefixes_.back() * kRunBase) + StableHash(word));
    });
  }
  first_words_.push_back(prefixes_.size() - 1);
}

Phrase Prose::Run(size_t first, size_t words) const {
  return {prefixes_[first + words] - (prefixes_[first] * BaseToThe(words)), words};
}

Phrase Prose::OfSentence(size_t sentence) const {
  return Run(first_words_[sentence], first_words_[sentence + 1] - first_words_[sentence]);
}

bool Prose::IsNegation(size_t word) const {
  // The last is the end of "don't".
  constexpr std::array kNegations = {"never", "not", "t"};
  return std::ranges::count(kNegations, Run(word, 1).hash, StableHash) > 0;
}

void Prose::FindRuns(size_t words, absl::FunctionRef<bool(uint64_t)> is_wanted, SentenceSet& found,
                     Negated negated) const {
  for (size_t i = 0; words == 1 && i < sentences_.size(); ++i)
    found[i] = found[i] || HasPart(sentences_[i], is_wanted);
  const uint64_t power = BaseToThe(words);
  for (size_t first = 0; words > 0 && first + words < prefixes_.size(); ++first) {
    if (!is_wanted(prefixes_[first + words] - (prefixes_[first] * power))) continue;
    auto sentence =
        static_cast<size_t>(std::ranges::upper_bound(first_words_, first) - first_words_.begin()) - 1;
    if (negated == Negated::kPassedOver && first > first_words_[sentence] && IsNegation(first - 1)) continue;
    for (; first_words_[sentence] < first + words; ++sentence) found[sentence] = true;
  }
}

std::string Prose::Without(const SentenceSet& cut) const {
  std::string kept;
  size_t words = 0;
  for (size_t i = 0; i < sentences_.size(); ++i) {
    if (!cut[i]) {
      kept += sentences_[i];
      words += first_words_[i + 1] - first_words_[i];
    } else if (kept.ends_with(' ') && sentences_[i].ends_with('\n')) {
      kept.back() = '\n';  // The next line must not join this one.
    }
  }
  return words == 0 ? "" : std::string(utf8::Trim(kept));
}

}  // namespace remora::text
