#include "index-service/text/statements/cues.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "index-service/text/statements/phrases.h"
#include "index-service/text/statements/words.h"

namespace remora::text::statements {
namespace {

// Phrases and sentences are both spelt as words with a space after each, so a match is a common start.
struct Phrase {
  std::string spelling;
  Cue cue;
  size_t language;
  bool opens;
  bool closes;
};

// By their first two bytes.
using PhraseTable = absl::flat_hash_map<std::string, std::vector<Phrase>>;

Phrase Parse(std::string_view written, Cue cue, size_t language) {
  return {.spelling = absl::StrJoin(WordsOf(written), " ") + (written.ends_with('*') ? "" : " "),
          .cue = cue,
          .language = language,
          .opens = written.starts_with('^'),
          .closes = written.ends_with('$')};
}

PhraseTable MakeTable() {
  PhraseTable table;
  for (const Phrases& phrases : AllPhrases()) {
    for (size_t language = 0; language < kLanguages; ++language) {
      for (std::string_view rest = phrases.by_language[language]; !rest.empty();) {
        const size_t end = std::min(rest.find('|'), rest.size());
        Phrase phrase = Parse(rest.substr(0, end), phrases.cue, language);
        rest.remove_prefix(std::min(end + 1, rest.size()));
        std::vector<Phrase>& alike = table[phrase.spelling.substr(0, 2)];
        alike.push_back(std::move(phrase));
      }
    }
  }
  return table;
}

}  // namespace

bool Cues::HasAny(std::initializer_list<Cue> cues) const {
  return std::ranges::any_of(cues, [this](Cue cue) { return Has(cue); });
}

CuesFound FindCues(std::span<const std::string> words) {
  static const auto* const table = new PhraseTable(MakeTable());
  const std::string spelling = absl::StrJoin(words, " ") + " ";
  std::array<CuesFound, kLanguages> found{};
  std::array<size_t, kLanguages> covered{};
  std::array<size_t, kLanguages> reached{};
  bool clause_opens = true;
  size_t start = 0;
  for (const std::string& word : words) {
    const std::string_view rest = std::string_view(spelling).substr(start);
    const auto alike = table->find(std::string(rest.substr(0, 2)));
    for (const Phrase& phrase : alike == table->end() ? std::span<const Phrase>() : alike->second) {
      if (!rest.starts_with(phrase.spelling) || (phrase.opens && !clause_opens) ||
          (phrase.closes && rest.size() != phrase.spelling.size())) {
        continue;
      }
      found[phrase.language].all.Add(phrase.cue);
      if (start == 0) found[phrase.language].opening.Add(phrase.cue);
      const size_t from = std::max(start, reached[phrase.language]);
      reached[phrase.language] = std::max(from, start + phrase.spelling.size());
      covered[phrase.language] += reached[phrase.language] - from;
    }
    clause_opens = word == "," || word == ":" || (clause_opens && IsCourtesy(word));
    start += word.size() + 1;
  }
  const auto language = static_cast<size_t>(std::ranges::max_element(covered) - covered.begin());
  // The commonest language in prompts wins a tie, but it is not written in other scripts.
  found[0].english =
      covered[0] > 0 || std::ranges::all_of(spelling, [](unsigned char c) { return c < 0x80; });
  return found[language];
}

}  // namespace remora::text::statements
