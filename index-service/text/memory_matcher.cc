#include "index-service/text/memory_matcher.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>

#include "common/hash.h"
#include "common/utf8.h"
#include "index-service/text/patterns.h"
#include "index-service/text/prose.h"
#include "index-service/text/terms.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

// With so many terms, a sentence that has them all says the same, whatever else it says.
constexpr size_t kTellingTerms = 4;

// Words that stand around a statement without being part of it.
bool OnlyFrames(uint64_t term) {
  static const auto* const framing = [] {
    auto* terms = new absl::flat_hash_set<uint64_t>;
    ForEachTermInAnyContext("remember noted always ok okay yes sure thanks user fyi btw actually",
                            [&](const Term& word) { terms->insert(StableHash(word.key)); });
    return terms;
  }();
  return framing->contains(term);
}

void SortAndDropRepeats(std::vector<uint64_t>& terms) {
  std::ranges::sort(terms);
  terms.erase(std::ranges::unique(terms).begin(), terms.end());
}

// The longest few words, each as far as its inflections agree.
std::vector<std::string> FragmentsOf(std::string_view sentence) {
  constexpr size_t kFragmentsInGroup = 5;
  std::vector<std::string> fragments;
  ForEachTermInAnyContext(sentence, [&](const Term& term) {
    if (term.kind == TermKind::kCompound || OnlyFrames(StableHash(term.key))) return;
    std::string word = absl::AsciiStrToLower(std::string(term.written));
    const auto stem = static_cast<size_t>(std::ranges::mismatch(word, term.key).in1 - word.begin());
    if (stem >= 3 && utf8::IsValid(std::string_view(word).substr(0, stem))) word.resize(stem);
    if (std::ranges::count(fragments, word) == 0) fragments.push_back(std::move(word));
  });
  std::ranges::stable_sort(fragments, std::greater(), utf8::Length);
  if (fragments.size() > kFragmentsInGroup) fragments.resize(kFragmentsInGroup);
  // An index of trigrams cannot look up a shorter one.
  while (fragments.size() > 2 && utf8::Length(fragments.back()) < 3 && utf8::Length(fragments[1]) >= 3)
    fragments.pop_back();
  return fragments;
}

TermSet Common(const TermSet& some, const TermSet& others) {
  TermSet common;
  std::ranges::set_intersection(some, others, std::back_inserter(common));
  return common;
}

TermSet Except(const TermSet& some, const TermSet& others) {
  TermSet rest;
  std::ranges::set_difference(some, others, std::back_inserter(rest));
  return rest;
}

void Unite(TermSet& terms, const TermSet& more) {
  terms.insert(terms.end(), more.begin(), more.end());
  SortAndDropRepeats(terms);
}

std::vector<std::string_view> ClausesOf(std::string_view sentence) {
  static const LazyRE2 joint = {
      R"((?i)([,;:]\s|\s[-—–]\s|\s(?:and|but|because|since|so|und|aber|weil|et|mais|car|pero|porque)\s|[、，；]))"};
  std::vector<std::string_view> clauses;
  for (re2::StringPiece found; RE2::PartialMatch({sentence.data(), sentence.size()}, *joint, &found);) {
    clauses.emplace_back(sentence.data(), found.data());
    sentence.remove_prefix(clauses.back().size() + found.size());
  }
  clauses.push_back(sentence);
  return clauses;
}

bool HasNegation(std::string_view text) {
  static const LazyRE2 negation = {
      R"((?i)\b(?:not|never|no|cannot|dont|avoid|nicht|nie|niemals|kein\w*|pas|jamais|nunca|non|niet)\b|)"
      R"(n['’]t\b|não|(?:^|\s)не\s|ない|ません|不)"};
  return PartialMatch(text, negation);
}

bool OpensWithPronoun(std::string_view sentence) {
  static const LazyRE2 pronoun = {
      R"((?i)^(?:(?:and|but|so|also),? )?(?:(?:he|she|they|it|his|her|their|its|this|that|er|sie|es|sein\w*|)"
      R"(ihr\w*|il|ils|elles?|son|sa|él|ella|su|lui|lei|ele|ela|он[аи]?)[\s'’]|彼|他|她))"};
  return PartialMatch(sentence, pronoun);
}

bool IsQuestion(std::string_view sentence) {
  sentence = utf8::Trim(sentence);
  return sentence.ends_with('?') || sentence.ends_with("？");
}

}  // namespace

SentenceTerms::SentenceTerms(std::string_view sentence) {
  const std::string_view start =
      utf8::TrimStart(sentence.substr(std::min(sentence.find_first_not_of("-*# "), sentence.size())));
  ForEachTermInAnyContext(sentence, [&](const Term& term) {
    const bool opens = in_order_.empty() && start.starts_with(term.written);
    const bool has_capital = ClassAt(term.written, 0) == CharClass::kUpper;
    const uint64_t hash = StableHash(term.key);
    in_order_.push_back(hash);
    if (OnlyFrames(hash)) return;
    terms_.push_back(hash);
    if (opens && has_capital) opening_ = hash;
    if (term.kind == TermKind::kCompound || std::ranges::any_of(term.written, absl::ascii_isdigit) ||
        (!opens && has_capital)) {
      names_.push_back(hash);
    }
  });
  SortAndDropRepeats(terms_);
  SortAndDropRepeats(names_);
  if (!HasNegation(sentence)) return;
  for (const std::string_view clause : ClausesOf(sentence)) {
    if (HasNegation(clause))
      ForEachTermInAnyContext(clause, [&](const Term& term) { denied_.push_back(StableHash(term.key)); });
  }
  SortAndDropRepeats(denied_);
}

bool SentenceTerms::SharesName(const SentenceTerms& other) const {
  return (opening_ != 0 && opening_ == other.opening_) || !Common(names_, other.terms_).empty() ||
         !Common(other.names_, terms_).empty();
}

// One of the two denies it, or has two names change places.
bool SentenceTerms::Contradicts(const SentenceTerms& statement, const TermSet& common) const {
  const auto denies = [&](const SentenceTerms& one) {
    return 2 * Common(one.denied_, common).size() > common.size();
  };
  if (denies(*this) != denies(statement)) return true;
  if (in_order_.size() != statement.in_order_.size() || in_order_.size() < 3) return false;
  std::vector<uint64_t> swapped = in_order_;
  std::swap(swapped.front(), swapped.back());
  return swapped == statement.in_order_ && swapped != in_order_ && opening_ != 0 && statement.opening_ != 0 &&
         std::ranges::binary_search(names_, statement.opening_) &&
         std::ranges::binary_search(statement.names_, opening_);
}

// Of the same form: each has a name that the other lacks, or one word stands for another.
bool SentenceTerms::IsAnotherFact(const SentenceTerms& statement, const TermSet& common) const {
  if (!Except(names_, common).empty() && !Except(statement.names_, common).empty()) return true;
  return in_order_.size() == statement.in_order_.size() && terms_.size() == statement.terms_.size() &&
         terms_.size() > common.size() &&
         std::transform_reduce(in_order_.begin(), in_order_.end(), statement.in_order_.begin(), 0,
                               std::plus(), std::not_equal_to()) <= 2;
}

bool SentenceTerms::Says(const SentenceTerms& statement, Closeness closeness) const {
  const TermSet common = Common(terms_, statement.terms_);
  const size_t shared = common.size();
  const size_t own = terms_.size();
  const size_t wanted = statement.terms_.size();
  if (shared == 0) return false;
  const bool shares_name = SharesName(statement);
  const bool has_all =
      shared == wanted && (wanted >= kTellingTerms || own == wanted || (own <= 2 * wanted && shares_name));
  if (has_all || (shared == own && shared >= 3 && 3 * shared >= 2 * wanted))
    return closeness != Closeness::kNone || !Contradicts(statement, common);
  if (closeness == Closeness::kNone || IsAnotherFact(statement, common)) return false;

  const size_t fewer = std::min(own, wanted);
  if (closeness == Closeness::kSource)
    return shares_name || shared == wanted || (shared >= 2 && 3 * shared >= fewer);
  return shared >= 2 && (shared == wanted || (2 * shared >= fewer && (shared >= 3 || shares_name)));
}

void MemoryMatcher::Add(std::string_view text) {
  const auto add = [&](std::string_view words, SentenceTerms terms, bool minor) {
    if (!minor) fragments_.push_back(FragmentsOf(words));
    Unite(terms_, terms.terms());
    Unite(names_, terms.names());
    statements_.push_back({std::move(terms), minor});
  };
  const Prose prose(text);
  for (const std::string_view sentence : prose.sentences()) {
    SentenceTerms terms(sentence);
    const size_t count = terms.terms().size();
    if (count == 0) continue;
    add(sentence, std::move(terms),
        prose.sentences().size() > 1 && count < kTellingTerms && 2 * sentence.size() < text.size());
    for (const std::string_view clause : ClausesOf(sentence)) {
      if (SentenceTerms part(clause); part.terms().size() >= kTellingTerms && part.terms().size() < count)
        add(clause, std::move(part), false);
    }
  }
}

bool MemoryMatcher::IsSaidBy(const SentenceTerms& sentence, Closeness closeness) const {
  return std::ranges::any_of(statements_, [&](const Statement& statement) {
    return (!statement.minor || closeness != Closeness::kNone) && sentence.Says(statement.terms, closeness);
  });
}

bool MemoryMatcher::SharesName(const SentenceTerms& sentence) const {
  return std::ranges::any_of(
      statements_, [&](const Statement& statement) { return sentence.SharesName(statement.terms); });
}

SentenceSet MemoryMatcher::FindInSourcePrompt(const Prose& prompt) const {
  const std::vector<SentenceTerms> sentences(prompt.sentences().begin(), prompt.sentences().end());
  std::vector<size_t> scores;
  for (const SentenceTerms& sentence : sentences) {
    const size_t shared = Common(sentence.terms(), terms_).size();
    scores.push_back(shared >= 2 || SharesName(sentence) || IsSaidBy(sentence, Closeness::kSource) ? shared
                                                                                                   : 0);
  }
  const size_t best = scores.empty() ? 0 : std::ranges::max(scores);
  SentenceSet found(sentences.size());
  TermSet missing = terms_;
  for (size_t i = 0; i < found.size(); ++i) {
    found[i] = best == 0 ? !IsQuestion(prompt.sentences()[i])
                         : scores[i] == best || IsSaidBy(sentences[i], Closeness::kNear);
    if (found[i]) missing = Except(missing, sentences[i].terms());
  }
  // What those leave unsaid is in another sentence about the same thing.
  if (best == 0 || 4 * missing.size() <= terms_.size()) return found;
  for (size_t i = 0; i < found.size(); ++i) {
    found[i] = found[i] || IsSaidBy(sentences[i], Closeness::kSource) ||
               (i > 0 && found[i - 1] && OpensWithPronoun(prompt.sentences()[i]));
  }
  return found;
}

bool MemoryMatcher::IsCloserTo(const MemoryMatcher& other, const SentenceTerms& sentence) const {
  const size_t own = Common(sentence.terms(), terms_).size();
  const size_t theirs = Common(sentence.terms(), other.terms_).size();
  // With equal claims, a sentence that is all of this one is this one's.
  return theirs > own || (theirs == own && !IsSaidBy(sentence, Closeness::kNone));
}

bool MemoryMatcher::MayGiveValue(const SentenceTerms& sentence) const {
  const TermSet common = Common(sentence.terms(), terms_);
  return common.size() >= 2 && (2 * common.size() >= terms_.size() || !Common(common, names_).empty());
}

bool MemoryMatcher::GivesDroppedValue(const SentenceTerms& sentence, const MemoryMatcher& successor) const {
  const TermSet dropped = Except(terms_, successor.terms_);
  const TermSet given = Common(dropped, sentence.terms());
  return MayGiveValue(sentence) &&
         (!Common(given, names_).empty() || (given.size() >= 2 && given.size() == dropped.size()));
}

bool PointsBack(std::string_view prompt) {
  constexpr size_t kLongest = 80;
  static const LazyRE2 request = {
      R"((?i)\b(?:remember|save|store|note|keep|memori[sz]e|merk\w*|retiens|recu[eé]rda\w*)\b|запомни|覚え|记住)"};
  return prompt.size() <= kLongest && PartialMatch(prompt, request) &&
         SentenceTerms(prompt).terms().size() <= 2;
}

}  // namespace remora::text
