#include "index-service/text/saying.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>

#include "common/hash.h"
#include "common/utf8.h"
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
    ForEachTerm("remember noted always ok okay yes sure thanks user fyi btw actually",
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
  ForEachTerm(sentence, [&](const Term& term) {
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

}  // namespace

Gist::Gist(std::string_view sentence) {
  const std::string_view opening =
      utf8::TrimStart(sentence.substr(std::min(sentence.find_first_not_of("-*# "), sentence.size())));
  ForEachTerm(sentence, [&](const Term& term) {
    const bool opens = in_order_.empty() && opening.starts_with(term.written);
    const uint64_t hash = StableHash(term.key);
    in_order_.push_back(hash);
    if (OnlyFrames(hash)) return;
    terms_.push_back(hash);
    if (term.kind == TermKind::kCompound || std::ranges::any_of(term.written, absl::ascii_isdigit) ||
        (!opens && ClassAt(term.written, 0) == CharClass::kUpper)) {
      names_.push_back(hash);
    }
  });
  SortAndDropRepeats(terms_);
  SortAndDropRepeats(names_);
}

bool Gist::IsName(uint64_t term) const { return std::ranges::binary_search(names_, term); }

bool Gist::Says(const Gist& statement, Tie tie) const {
  std::vector<uint64_t> common;
  std::ranges::set_intersection(terms_, statement.terms_, std::back_inserter(common));
  const size_t shared = common.size();
  const size_t own = terms_.size();
  const size_t wanted = statement.terms_.size();
  if (shared == 0) return false;
  if (shared == wanted && (wanted >= kTellingTerms || own <= 2 * wanted)) return true;
  if (shared == own && shared >= 3 && 3 * shared >= 2 * wanted) return true;
  if (tie == Tie::kNone) return false;

  // Another fact of the same form: each has a name that the other lacks, or one word stands for another.
  const auto is_shared = [&](uint64_t term) { return std::ranges::binary_search(common, term); };
  if (!std::ranges::all_of(names_, is_shared) && !std::ranges::all_of(statement.names_, is_shared))
    return false;
  if (in_order_.size() == statement.in_order_.size() && own == wanted && own > shared &&
      std::transform_reduce(in_order_.begin(), in_order_.end(), statement.in_order_.begin(), 0, std::plus(),
                            std::not_equal_to()) <= 2) {
    return false;
  }

  const bool shares_name =
      std::ranges::any_of(common, [&](uint64_t term) { return IsName(term) || statement.IsName(term); });
  const size_t fewer = std::min(own, wanted);
  if (tie == Tie::kSource) return shares_name || shared == wanted || (shared >= 2 && 3 * shared >= fewer);
  return shared >= 2 && (shared == wanted || (2 * shared >= fewer && (shared >= 3 || shares_name)));
}

void Saying::Add(std::string_view text) {
  const Prose prose(text);
  for (const std::string_view sentence : prose.sentences()) {
    Gist gist(sentence);
    if (gist.terms().empty()) continue;
    const bool minor = prose.sentences().size() > 1 && gist.terms().size() < kTellingTerms &&
                       2 * sentence.size() < text.size();
    if (!minor) fragments_.push_back(FragmentsOf(sentence));
    statements_.push_back({std::move(gist), minor});
  }
}

std::vector<uint64_t> Saying::Terms() const {
  std::vector<uint64_t> terms;
  for (const Statement& statement : statements_)
    std::ranges::copy(statement.gist.terms(), std::back_inserter(terms));
  SortAndDropRepeats(terms);
  return terms;
}

bool Saying::FitsWorse(const Gist& sentence, const Saying& rival) const {
  const auto shared_with = [&](const Saying& saying) {
    const std::vector<uint64_t> terms = saying.Terms();
    return std::ranges::count_if(sentence.terms(),
                                 [&](uint64_t term) { return std::ranges::binary_search(terms, term); });
  };
  const auto own = shared_with(*this);
  const auto other = shared_with(rival);
  // With equal claims, a sentence that is all of this one is this one's.
  return other > own || (other == own && !IsSaidBy(sentence, Tie::kNone));
}

bool Saying::IsSaidBy(const Gist& sentence, Tie tie) const {
  return std::ranges::any_of(statements_, [&](const Statement& statement) {
    return !(statement.minor && tie == Tie::kNone) && sentence.Says(statement.gist, tie);
  });
}

}  // namespace remora::text
