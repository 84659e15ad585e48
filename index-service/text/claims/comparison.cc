#include <algorithm>
#include <functional>

#include "index-service/text/claims/claim.h"
#include "index-service/text/claims/vocabulary.h"
#include "index-service/text/claims/words.h"

namespace remora::claims {
namespace {

using Kind = Comparison::Kind;
using Sort = Word::Sort;

// Cosines from which two texts are on one subject, may be paraphrases, and are hard to tell apart.
constexpr float kSameSubject = 0.6F;
constexpr float kParaphrase = 0.8F;
constexpr float kNearlyEqual = 0.9F;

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
    return std::ranges::any_of(lost, [&](const Word& word) { return HasRival(gained, word); });
  }
  template <typename Predicate>
  bool all(Predicate holds) const {
    return std::ranges::all_of(lost, holds) && std::ranges::all_of(gained, holds);
  }
  bool plain() const {
    return all([](const Word& word) { return word.sort == Sort::kPlain; });
  }
  bool limits() const {
    return !all([](const Word& word) { return !word.limits; });
  }
  // "No comments on every line" and "never add comments to every line".
  bool negligible() const {
    return one_sided() && all([&](const Word& word) { return GoesWithoutSaying(word.key, shared); });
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

// If `a` asks for what `b` rejects in favour of something else.
Comparison CompareCrossed(const Claim& a, const Claim& b) {
  if (a.negated || b.negated) return {};
  const std::vector<Word> own = Without(a.words, b.words);
  const size_t beside = Without(own, b.against).size();
  if (beside == own.size() || beside > 1) return {};
  const std::vector<Word> offered = Without(b.words, a.words);
  const bool rejects_no_more = std::ranges::all_of(Without(b.against, b.words),
                                                   [&](const Word& word) { return HasRival(a.words, word); });
  // "In tests use SQLite, not Postgres" is an exception to "use Postgres".
  const bool is_exception =
      std::ranges::any_of(offered, &Word::limits) && (offered.size() > 1 || !own.front().limits);
  return beside == 0 && rejects_no_more && !is_exception ? Comparison{Kind::kReverses, 0.95F}
                                                         : Comparison{Kind::kConflicts, 0.6F};
}

// One of the two is negated.
Comparison CompareOpposed(const Difference& difference, float cosine) {
  if (difference.negligible()) return {Kind::kReverses, 1};
  const bool same_subject = difference.one_sided()
                                ? difference.overlap >= 0.5F
                                : cosine >= kParaphrase && difference.size() > 2 && difference.plain();
  return same_subject && !difference.swaps_rivals() ? Comparison{Kind::kConflicts, 0.7F} : Comparison{};
}

// Each has a value that the other lacks.
Comparison CompareValues(const Claim& older, const Claim& newer, const Difference& difference, float cosine) {
  // "Never on Friday" and "never on Monday" do not conflict.
  if (newer.negated && !difference.swaps(Sort::kNumber)) return {};
  const bool exclusive = difference.swaps(Sort::kNumber) || difference.swaps_rivals();
  // Two things may both be allowed, and "for public methods" and "for private methods" are two cases.
  const bool may_coexist =
      newer.permits || older.permits ||
      (!difference.swaps(Sort::kNumber) && difference.all(std::mem_fn(&Word::limits)) && !newer.tells_change);
  if (difference.size() == 2 && exclusive && !may_coexist &&
      (difference.shared > 0 || difference.swaps_rivals()))
    return {Kind::kReverses, 0.9F};
  if (difference.size() == 2 && difference.shared > 0) return {Kind::kConflicts, 0.5F};
  const bool same_subject =
      difference.overlap >= 0.6F || (difference.overlap >= 0.4F && cosine >= kSameSubject);
  if (!same_subject || (exclusive && difference.swaps(Sort::kName) && !difference.swaps_rivals())) return {};
  return {Kind::kConflicts, (exclusive ? 0.6F : 0.4F) + (newer.tells_change ? 0.15F : 0)};
}

Comparison CompareWording(const Claim& older, const Claim& newer, const Difference& difference,
                          float cosine) {
  // One word for another is as likely a new value as a synonym.
  const bool substitutes = difference.lost.size() == 1 && difference.gained.size() == 1;
  if (difference.plain() && !difference.limits() && !substitutes) {
    // Any word narrows a ban: "never force push" is not "never push".
    const bool adds_little = difference.size() == 1 && difference.shared >= 3 && !newer.negated;
    // To a model of English, all sentences of another language are alike.
    const bool paraphrases = !difference.one_sided() && !newer.foreign && difference.shared >= 2 &&
                             difference.overlap >= 0.5F &&
                             cosine >= (newer.negated ? kNearlyEqual : kParaphrase);
    if ((adds_little || paraphrases) && !older.lists && !newer.lists)
      return {Kind::kSame, std::max(0.8F * difference.overlap, cosine - 0.2F)};
    if (difference.one_sided() && difference.overlap > 0.6F) return {Kind::kClose, 0.45F};
  }
  if (cosine >= kNearlyEqual && !substitutes) return {Kind::kClose, cosine - 0.4F};
  if (newer.tells_change && difference.shared >= 2 && (cosine >= kSameSubject || difference.overlap >= 0.5F))
    return {Kind::kConflicts, 0.55F};
  if (substitutes && difference.shared >= 2 && !newer.negated)
    return {cosine >= kNearlyEqual && difference.plain() ? Kind::kClose : Kind::kConflicts, 0.35F};
  return {};
}

// Leaves aside whether either holds a second rule.
Comparison CompareMainPoints(const Claim& older, const Claim& newer, float cosine) {
  const Comparison crossed =
      std::ranges::max({CompareCrossed(older, newer), CompareCrossed(newer, older)}, {}, &Comparison::kind);
  if (crossed.disagrees()) return crossed;
  const Difference difference(older, newer);
  if (older.negated != newer.negated) return CompareOpposed(difference, cosine);
  if (difference.swaps(Sort::kNumber) || difference.swaps(Sort::kName) || difference.swaps_rivals())
    return CompareValues(older, newer, difference, cosine);
  if (InOtherOrder(older, newer, difference))
    return difference.size() == 0 ? Comparison{Kind::kConflicts, 0.5F} : Comparison{};
  if (difference.size() == 0) return {Kind::kEqual, 0.85F};
  if (difference.negligible()) return {Kind::kSame, 0.8F};
  return CompareWording(older, newer, difference, cosine);
}

// Whether `a` bans something of which `b` says nothing, as a rule of its own.
bool HoldsSecondRule(const Claim& a, const Claim& b) {
  const auto is_unsaid = [&](const Word& word) {
    return !Has(b.against, word.key) && !Has(b.words, word.key) && !GoesWithoutSaying(word.key, 1);
  };
  return !a.replaces && std::ranges::any_of(a.against, is_unsaid);
}

// Whether each rejects something else, and not just another of the same kind.
bool RejectOtherThings(const Claim& a, const Claim& b) {
  return !a.against.empty() && !b.against.empty() &&
         std::ranges::none_of(Without(a.against, a.words),
                              [&](const Word& word) { return HasRival(b.against, word); });
}

}  // namespace

Comparison Compare(const Claim& older, const Claim& newer, std::optional<float> cosine) {
  if (older.words.empty() || newer.words.empty()) return {};
  const Comparison comparison = CompareMainPoints(older, newer, cosine.value_or(0));
  // Either verdict ends one of the two, which must not take another rule with it.
  const bool says_more = HoldsSecondRule(older, newer) || HoldsSecondRule(newer, older);
  if (comparison.agrees() && (says_more || older.permits != newer.permits || RejectOtherThings(older, newer)))
    return {Kind::kClose, 0.5F};
  const bool is_partial =
      says_more || (older.against.empty() != newer.against.empty() && !older.replaces && !newer.replaces);
  if (comparison.kind == Kind::kReverses && is_partial) return {Kind::kConflicts, 0.8F};
  return comparison;
}

}  // namespace remora::claims
