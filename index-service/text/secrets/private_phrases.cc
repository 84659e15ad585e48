#include "index-service/text/secrets/private_phrases.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bitset>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "common/utf8.h"
#include "index-service/text/secrets/common_words.h"
#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/stemmer.h"
#include "index-service/text/stop_words.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

constexpr size_t kLongestPhraseWord = 64;
constexpr size_t kMostPhraseWords = 32;

// A word other than a function word, or two adjacent characters of a script that has no spaces.
struct ContentWord {
  std::string_view written;
  std::string folded;
  std::string stem;
  size_t sentence = 0;
  bool starts_sentence = false;
  bool unspaced = false;
};

class ContentWordReader {
 public:
  explicit ContentWordReader(std::string_view text) : text_(text) {}

  std::vector<ContentWord> Read() && {
    while (position_ < text_.size()) {
      const CharClass first = ClassAt(text_, position_);
      if (first == CharClass::kUnspaced) {
        ReadPair();
      } else if (IsAlphanumeric(first)) {
        ReadWord();
      } else {
        ReadPunctuation();
      }
    }
    return std::move(words_);
  }

 private:
  void ReadPunctuation() {
    const bool redacted = text_.substr(position_).starts_with(kRedacted);
    const char32_t c = utf8::Next(text_, position_);
    if (redacted) position_ += kRedacted.size() - 1;
    const bool before_space = position_ == text_.size() || absl::ascii_isspace(text_[position_]);
    const bool title = c == '.' && after_title_;
    if (redacted || c == '\n' || c == U'。' ||
        ((c == '.' || c == '!' || c == '?') && before_space && !title)) {
      ++sentence_;
      at_start_ = true;
    }
  }

  void ReadPair() {
    const auto is_hiragana = [](char32_t c) { return c >= U'ぁ' && c <= U'ゖ'; };
    const size_t start = position_;
    const char32_t first = utf8::Next(text_, position_);
    if (ClassAt(text_, position_) != CharClass::kUnspaced) return;
    size_t end = position_;
    if (is_hiragana(utf8::Next(text_, end)) || is_hiragana(first)) return;  // It spells the grammar.
    const std::string_view pair = text_.substr(start, end - start);
    words_.push_back({pair, std::string(pair), std::string(pair), sentence_, false, true});
  }

  void ReadWord() {
    const size_t start = position_;
    while (IsAlphanumeric(ClassAt(text_, position_)) || IsWithinNumber()) utf8::Next(text_, position_);
    const std::string_view written = text_.substr(start, position_ - start);
    const bool starts_sentence = std::exchange(at_start_, false);
    std::string folded = Fold(written.substr(0, kLongestPhraseWord));
    static const WordSet& titles = *new WordSet("dr mr mrs ms prof st");
    after_title_ = titles.contains(folded);
    // What is left of "I'll" and "don't".
    static const WordSet& clitics = *new WordSet("s t d m ll re ve don doesn didn isn wasn aren won haven");
    if (IsStopWord(folded) || clitics.contains(folded)) return;
    // "85,000" is "85000", and "4th" is "4".
    static const LazyRE2 ordinal = {R"(\d+(?:st|nd|rd|th))", kBytes};
    std::erase_if(folded, [](char c) { return IsOneOf(c, ",.-/"); });
    if (absl::ascii_isdigit(written.front()) && FullMatch(folded, ordinal)) folded.resize(folded.size() - 2);
    std::string stem = folded;
    Stem(stem);
    words_.push_back({written, std::move(folded), std::move(stem), sentence_, starts_sentence, false});
  }

  bool IsWithinNumber() const {
    return position_ + 1 < text_.size() && IsOneOf(text_[position_], ",.-/") &&
           absl::ascii_isdigit(text_[position_ - 1]) && absl::ascii_isdigit(text_[position_ + 1]);
  }

  std::string_view text_;
  size_t position_ = 0;
  size_t sentence_ = 0;
  bool at_start_ = true;
  bool after_title_ = false;
  std::vector<ContentWord> words_;
};

bool IsUncommon(const ContentWord& word) {
  return !word.unspaced && word.folded.size() > 2 && !IsCommonWord(word.folded);
}

// The spelling by which `word` gives private text away even alone, or nothing. `only` says that it is all of
// that text.
std::string NameIn(const ContentWord& word, bool only) {
  if (only && word.unspaced) return word.folded;
  if (!IsUncommon(word)) return "";
  if (only) return word.folded;
  if (std::ranges::any_of(word.folded, absl::ascii_isdigit)) {
    static const LazyRE2 usual = {R"(\d{1,3}|19\d\d|20[0-4]\d|10+|\d\d?[ap]m|\d+(?:ms|px|[kmg]b))", kBytes};
    return FullMatch(word.folded, usual) || IsVariableName(word.written) ? "" : word.folded;
  }
  static const WordSet& months =
      *new WordSet("january february march april june july august september october november december");
  if (ClassAt(word.written, 0) != CharClass::kUpper || months.contains(word.folded)) return "";
  // Any word has a capital at the start of a sentence, so that one counts only with its capital.
  return word.starts_sentence ? std::string(word.written.substr(0, kLongestPhraseWord)) : word.folded;
}

using PhraseSet = std::bitset<kMostPrivatePhrases>;

// Finds runs of words that are all from one phrase.
class RepetitionFinder {
 public:
  explicit RepetitionFinder(const std::deque<PrivatePhrase>& phrases) {
    for (size_t i = 0; i < phrases.size(); ++i) {
      for (const std::string& stem : phrases[i].stems) phrases_of_[stem].set(i);
      names_.insert(phrases[i].names.begin(), phrases[i].names.end());
      two_words_[i] = phrases[i].stems.size() == 2;
    }
  }

  std::vector<std::string_view> Find(std::span<const ContentWord> words) && {
    for (const ContentWord& word : words) {
      const auto found = phrases_of_.find(word.stem);
      if (found == phrases_of_.end()) continue;
      if (!run_.empty() && !Continues(word, found->second)) EndRun();
      candidates_ = run_.empty() ? found->second : candidates_ & found->second;
      run_.push_back(&word);
      stems_.insert(word.stem);
    }
    EndRun();
    return std::move(repetitions_);
  }

 private:
  // One other word may come between two of the run's, unless the second has been said already.
  bool Continues(const ContentWord& word, const PhraseSet& phrases) const {
    const ptrdiff_t distance = &word - run_.back();
    return (distance == 1 || (distance == 2 && !stems_.contains(word.stem))) &&
           word.sentence == run_.back()->sentence && (candidates_ & phrases).any();
  }

  void EndRun() {
    bool named = false;
    bool uncommon = false;
    for (const ContentWord* word : run_) {
      named = named || names_.contains(word->folded) || names_.contains(word->written);
      uncommon = uncommon || IsUncommon(*word);
    }
    if (named || stems_.size() >= 3 ||
        (stems_.size() == 2 && (uncommon || (candidates_ & two_words_).any()))) {
      const std::string_view last = run_.back()->written;
      repetitions_.emplace_back(run_.front()->written.data(), last.data() + last.size());
    }
    run_.clear();
    stems_.clear();
  }

  std::unordered_map<std::string_view, PhraseSet> phrases_of_;
  std::unordered_set<std::string_view> names_;
  PhraseSet two_words_;
  std::vector<const ContentWord*> run_;
  std::unordered_set<std::string_view> stems_;  // Those of the run.
  PhraseSet candidates_;                        // The phrases that have every word of the run.
  std::vector<std::string_view> repetitions_;
};

}  // namespace

std::vector<PrivatePhrase> PhrasesOf(std::string_view span) {
  const std::vector<ContentWord> words = ContentWordReader(span).Read();
  std::vector<PrivatePhrase> phrases;
  for (size_t i = 0; i < words.size() && phrases.size() < kMostPrivatePhrases;) {
    PrivatePhrase phrase;
    const size_t sentence = words[i].sentence;
    for (; i < words.size() && words[i].sentence == sentence && phrase.stems.size() < kMostPhraseWords; ++i) {
      phrase.stems.push_back(words[i].stem);
      std::string name = NameIn(words[i], words.size() == 1);
      if (!name.empty()) phrase.names.push_back(std::move(name));
    }
    std::ranges::sort(phrase.stems);
    phrase.stems.erase(std::ranges::unique(phrase.stems).begin(), phrase.stems.end());
    if (phrase.stems.size() > 1 || !phrase.names.empty()) phrases.push_back(std::move(phrase));
  }
  return phrases;
}

std::vector<std::string_view> FindRepetitions(const std::deque<PrivatePhrase>& phrases,
                                              std::string_view text) {
  if (phrases.empty()) return {};
  return RepetitionFinder(phrases).Find(ContentWordReader(text).Read());
}

}  // namespace remora::text
