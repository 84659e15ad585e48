#include "index-service/text/claims/claim.h"

#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "common/utf8.h"
#include "index-service/text/claims/vocabulary.h"
#include "index-service/text/cues.h"
#include "index-service/text/literals.h"
#include "index-service/text/stemmer.h"
#include "index-service/text/stop_words.h"
#include "index-service/text/terms.h"
#include "index-service/text/tokens.h"
#include "index-service/text/unicode.h"

namespace remora::claims {
namespace {

using Kind = Comparison::Kind;
using Sort = Word::Sort;

// Cosines from which two texts are on one subject, may be paraphrases, and are hard to tell apart.
constexpr float kSameSubject = 0.6F;
constexpr float kParaphrase = 0.8F;
constexpr float kNearlyEqual = 0.9F;

bool Has(std::span<const Word> words, const std::string& key) {
  return std::ranges::find(words, key, &Word::key) != words.end();
}

bool Has(std::span<const Word> words, Sort sort) {
  return std::ranges::find(words, sort, &Word::sort) != words.end();
}

std::vector<Word> Without(std::vector<Word> words, std::span<const Word> others) {
  std::erase_if(words, [&](const Word& word) { return Has(others, word.key); });
  return words;
}

// Its key is empty if it says nothing.
Word ReadWord(std::string_view token, bool opens_text) {
  static const LazyRE2 number = {R"(.*\d.*|two|three|four|five|six|seven|eight|nine|ten|twelve|twice)"};
  static const LazyRE2 qualifier = {"before|after|above|below|off|only|without|unless|except|until"};
  // Told before they are stemmed, which would make "mainly" the branch "main".
  static const LazyRE2 hedge = {"really|mostly|mainly|usually|generally|primarily"};
  static const LazyRE2 branch = {"main|master|trunk"};
  std::string key = text::Fold(token);
  if (RE2::FullMatch(key, *number)) return {key, Sort::kNumber};
  if (RE2::FullMatch(key, *qualifier)) return {key, Sort::kQualifier};
  if (text::IsStopWord(key) || RE2::FullMatch(key, *hedge)) return {};
  const bool named = RE2::FullMatch(key, *branch) || text::IsIdentifier(token) ||
                     (!opens_text && text::ClassAt(token, 0) == text::CharClass::kUpper);
  text::Stem(key);
  return {CanonicalWord(key), named ? Sort::kName : Sort::kPlain};
}

std::vector<Word> ReadWords(std::string_view phrase) {
  std::vector<Word> words;
  const auto add = [&](Word word) {
    if (!word.key.empty() && !Has(words, word.key)) words.push_back(std::move(word));
  };
  for (const text::Token& token : text::Tokens(phrase)) {
    if (token.unspaced) {
      text::ForEachTerm(token.text, [&](const text::Term& term) { add({std::string(term.key)}); });
    } else if (phrase.substr(0, static_cast<size_t>(token.text.data() - phrase.data())).ends_with(" -")) {
      add({"-" + std::string(token.text), Sort::kName});  // A flag, whose case matters.
    } else {
      add(ReadWord(token.text, token.text.data() == phrase.data()));
    }
  }
  return words;
}

// Removes the rejected alternative ("not npm") from `sentence`, and returns it.
std::string TakeRejected(std::string& sentence) {
  static const LazyRE2 contrast = {
      R"((?is)(.+?)(?:(?:,| and| but) (?:not|never)| instead of| rather than|而不是) ?([^,;]*)(.*))"};
  static const LazyRE2 preference = {
      R"((?is)(.*\b(?:prefer|like)\w* .+?) (?:over|more than|better than) ([^,;]*)(.*))"};
  static const LazyRE2 move = {R"((?is)(.*)\b(?:switched|migrated|moved) from (.+?) to (.*))"};
  static const LazyRE2 japanese = {R"((.*?)([^\p{Hiragana}、]+)(?:ではなく|じゃなく|より)(.*))"};
  std::string before;
  std::string rejected;
  std::string after;
  for (const LazyRE2* pattern : {&contrast, &preference, &move, &japanese}) {
    if (!RE2::FullMatch(sentence, **pattern) ||
        !RE2::FullMatch(sentence, **pattern, &before, &rejected, &after))
      continue;
    sentence = before.append(" ").append(after);
    break;
  }
  return rejected;
}

// How the words of two claims differ.
struct Difference {
  Difference(const Claim& a, const Claim& b)
      : lost(Without(a.words, b.words)),
        gained(Without(b.words, a.words)),
        shared(a.words.size() - lost.size()),
        overlap(static_cast<float>(shared) / static_cast<float>(std::max(a.words.size(), b.words.size()))) {}

  size_t size() const { return lost.size() + gained.size(); }
  bool one_sided() const { return lost.empty() || gained.empty(); }
  bool swaps(Sort sort) const { return Has(lost, sort) && Has(gained, sort); }
  bool swaps_rivals() const {
    return std::ranges::any_of(lost, [&](const Word& a) {
      return std::ranges::any_of(gained, [&](const Word& b) { return FamilyOf(a.key) == FamilyOf(b.key); });
    });
  }
  bool plain() const {
    const auto is_plain = [](const Word& word) { return word.sort == Sort::kPlain; };
    return std::ranges::all_of(lost, is_plain) && std::ranges::all_of(gained, is_plain);
  }

  std::vector<Word> lost;
  std::vector<Word> gained;
  size_t shared;
  float overlap;
};

bool InOtherOrder(const Claim& a, const Claim& b, const Difference& difference) {
  return a.ordered && b.ordered &&
         !std::ranges::equal(Without(a.words, difference.lost), Without(b.words, difference.gained), {},
                             &Word::key, &Word::key);
}

// If `a` asserts what `b` rejects: how many of its words `b` does not mention.
std::optional<size_t> Crossing(const Claim& a, const Claim& b) {
  const std::vector<Word> own = Without(a.words, b.words);
  const size_t beside = Without(own, b.against).size();
  return beside < own.size() && !a.negated && !b.negated ? std::optional(beside) : std::nullopt;
}

// One of the two is negated.
Comparison CompareOpposed(const Difference& difference, float cosine) {
  if (difference.size() == 0) return {Kind::kReverses, 1};
  const bool same_subject = difference.one_sided()
                                ? difference.overlap >= 0.5F
                                : cosine >= kParaphrase && difference.size() > 2 && difference.plain();
  return same_subject && !difference.swaps_rivals() ? Comparison{Kind::kConflicts, 0.7F} : Comparison{};
}

// Each has a value that the other lacks.
Comparison CompareValues(const Claim& newer, const Difference& difference, float cosine) {
  // "Never on Friday" and "never on Monday" do not conflict.
  if (newer.negated && !difference.swaps(Sort::kNumber)) return {};
  const bool exclusive = difference.swaps(Sort::kNumber) || difference.swaps_rivals();
  if (difference.size() == 2 && exclusive && (difference.shared > 0 || difference.swaps_rivals()))
    return {Kind::kReverses, 0.9F};
  if (difference.size() == 2 && difference.shared > 0) return {Kind::kConflicts, 0.5F};
  const bool same_subject =
      difference.overlap >= 0.6F || (difference.overlap >= 0.4F && cosine >= kSameSubject);
  if (!same_subject || (exclusive && difference.swaps(Sort::kName) && !difference.swaps_rivals())) return {};
  return {Kind::kConflicts, (exclusive ? 0.6F : 0.4F) + (newer.tells_change ? 0.15F : 0)};
}

Comparison CompareWording(const Claim& newer, const Difference& difference, float cosine) {
  // One word for another is as likely a new value as a synonym.
  const bool substitutes = difference.lost.size() == 1 && difference.gained.size() == 1;
  if (difference.plain() && !substitutes) {
    const bool adds_little = difference.one_sided() && difference.overlap > 0.6F;
    if (adds_little || (cosine >= kParaphrase && difference.shared > 0))
      return {Kind::kSame, std::max(0.8F * difference.overlap, cosine - 0.2F)};
  }
  if (cosine >= kNearlyEqual && !substitutes) return {Kind::kClose, cosine - 0.4F};
  if (newer.tells_change && difference.shared >= 2 && (cosine >= kSameSubject || difference.overlap >= 0.5F))
    return {Kind::kConflicts, 0.55F};
  if (substitutes && difference.shared >= 2 && !newer.negated)
    return {cosine >= kNearlyEqual && difference.plain() ? Kind::kClose : Kind::kConflicts, 0.35F};
  return {};
}

}  // namespace

Claim::Claim(std::string_view text) : tells_change(text::FindCues(text).tells_change) {
  static const LazyRE2 framing = {
      R"((?i)^(?:(?:no|nope|wrong|actually)[,.:!]|i(?:'ve| have)? (?:already )?told you|いいえ|いや|不对?,)|)"
      R"(\b(?:by the way|from now on|going forward|in (?:the )?future|as a rule|make sure|be sure|go(?:ing)? with|)"
      R"((?:in|for) this (?:project|repo|repository|codebase)|these days|any ?more|ever again)\b|)"
      R"(必ず|常に|絶対|今後|私|僕|请|永远|始终|总是|一律|以后|我们?)"};
  static const LazyRE2 negation = {
      R"((?i)\b(?:\w+n['’]t(?: stand)?|dont|cannot|not|never|no longer|no|avoid|hate|dislike|stop|)"
      R"(nicht|nie|niemals|kein\w*|jamais|pas|nunca)\b|ない|ません|禁止|嫌い|不[要能再准许得]?|别|勿|讨厌)"};
  static const LazyRE2 endings = {R"(\p{Hiragana}+)"};
  static const LazyRE2 direction = {
      R"((?i)\b(?:before|after|from|to|into|than|then|over)\b|\d\D+\d|から|前|後|后)"};
  std::string sentence = text::Normalize(text);
  RE2::GlobalReplace(&sentence, *framing, " ");
  against = ReadWords(TakeRejected(sentence));
  negated = RE2::GlobalReplace(&sentence, *negation, " ") % 2 == 1;
  ordered = RE2::PartialMatch(sentence, *direction);
  RE2::GlobalReplace(&sentence, *endings, " ");
  words = ReadWords(sentence);
}

Comparison Compare(const Claim& older, const Claim& newer, std::optional<float> cosine) {
  if (older.words.empty() || newer.words.empty()) return {};
  for (const std::optional<size_t> beside : {Crossing(older, newer), Crossing(newer, older)}) {
    if (beside == 0) return {Kind::kReverses, 0.95F};
    if (beside == 1) return {Kind::kConflicts, 0.6F};
  }
  const Difference difference(older, newer);
  if (older.negated != newer.negated) return CompareOpposed(difference, cosine.value_or(0));
  if (difference.swaps(Sort::kNumber) || difference.swaps(Sort::kName) || difference.swaps_rivals())
    return CompareValues(newer, difference, cosine.value_or(0));
  if (InOtherOrder(older, newer, difference))
    return difference.size() == 0 ? Comparison{Kind::kConflicts, 0.5F} : Comparison{};
  if (difference.size() == 0) return {Kind::kEqual, 0.85F};
  return CompareWording(newer, difference, cosine.value_or(0));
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
