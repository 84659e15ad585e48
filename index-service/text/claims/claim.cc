#include "index-service/text/claims/claim.h"

#include <re2/re2.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/text/claims/clauses.h"
#include "index-service/text/claims/phrasing.h"
#include "index-service/text/claims/vocabulary.h"
#include "index-service/text/claims/words.h"
#include "index-service/text/cues.h"
#include "index-service/text/unicode.h"

namespace remora::claims {
namespace {

// Whether `rejection` names what `wanted` takes the place of. In "Use tabs. Never use emojis." it does not.
bool IsReplaced(const Clause& rejection, const std::vector<Word>& wanted, bool comes_first) {
  std::vector<Word> own = Without(rejection.words, wanted);
  if (own.empty()) return false;
  const bool shares_word = own.size() < rejection.words.size();
  if (!own.front().limits) std::erase_if(own, [](const Word& word) { return word.limits; });
  if (std::ranges::all_of(own, [&](const Word& word) { return HasRival(wanted, word); })) return true;
  if (rejection.contrasts) return own.size() <= 3;
  return own.size() == 1 && comes_first && (rejection.uses || shares_word);
}

}  // namespace

Claim::Claim(std::string_view text) : tells_change(text::FindCues(text).tells_change) {
  static const LazyRE2 direction = {
      R"((?i)\b(?:before|after|from|to|into|than|then|over)\b|\d\D+\d|から|前|後|后|)"
      R"(\b(?:in|for|on|when)\b.*\b(?:in|for|on|when)\b)"};
  const std::string normalized = text::Normalize(text);
  const std::string plain = InPlainWords(normalized);
  ordered = RE2::PartialMatch(plain, *direction) || RE2::PartialMatch(normalized, *direction);
  const Reading reading = ReadClauses(plain);
  permits = reading.permits;
  lists = reading.lists || std::ranges::count(reading.clauses, false, &Clause::rejects) > 1;
  foreign = reading.foreign;
  for (const Clause& clause : reading.clauses) AddWords(clause.rejects ? against : words, clause.words);
  if (words.empty()) {
    words.swap(against);
    negated = !words.empty();
  }
  // "Only use pnpm" says no more than "use pnpm".
  if (words.size() == 2 && words.front().key == "only") words.erase(words.begin());
  if (against.empty()) return;

  replaces = std::ranges::all_of(reading.clauses, [&](const Clause& clause) {
    return !clause.rejects || IsReplaced(clause, words, &clause == &reading.clauses.front());
  });
  // In "pnpm instead of npm in web/" the place is that of both.
  if (!replaces || against.front().limits) return;
  for (const Word& word : Without(against, words)) {
    if (word.limits) words.push_back(word);
  }
}

std::string DuplicateKey(std::string_view text) {
  const std::string_view trimmed = utf8::Trim(text);
  const std::string_view initial = utf8::Prefix(trimmed, 1);
  std::string key = text::Fold(initial);
  for (size_t position = initial.size(); position < trimmed.size();) {
    const size_t start = position;
    if (!utf8::IsSpace(utf8::Next(trimmed, position))) {
      key += trimmed.substr(start, position - start);
    } else if (!key.ends_with(' ')) {
      key += ' ';
    }
  }
  std::string_view bare = key;
  while (bare.ends_with('.') || bare.ends_with('!') || bare.ends_with("。"))
    bare.remove_suffix(bare.ends_with("。") ? std::string_view("。").size() : 1);
  // In "git add ." and "go test ./..." the dots close nothing.
  if (!bare.empty() && !bare.ends_with(' ') && !bare.ends_with("./")) key.resize(bare.size());
  return key;
}

}  // namespace remora::claims
