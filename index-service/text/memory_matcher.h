// Whether a sentence says what a memory says, judged by their terms. It finds the sentences of a conversation
// that must go with an erased memory, or are outdated with a superseded one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/text/prose.h"

namespace remora::text {

// How close a sentence stands to a memory. The closer, the fewer words they must share.
enum class Closeness : uint8_t {
  kNone,    // It must have all the terms of one of the memory's clauses, or be most of one.
  kNear,    // It was said at about the same time. Half the terms will do.
  kSource,  // The memory came from this exchange. A shared name will do.
};

using TermSet = std::vector<uint64_t>;  // Hashed, and sorted.

class SentenceTerms {
 public:
  explicit SentenceTerms(std::string_view sentence);

  bool Says(const SentenceTerms& statement, Closeness closeness) const;
  // Whether both have a name, a number or an identifier.
  bool SharesName(const SentenceTerms& other) const;

  const TermSet& terms() const { return terms_; }
  const TermSet& names() const { return names_; }

 private:
  bool Contradicts(const SentenceTerms& statement, const TermSet& common) const;
  bool IsAnotherFact(const SentenceTerms& statement, const TermSet& common) const;

  TermSet terms_;
  TermSet names_;                   // Those with a digit or a capital inside the sentence, and identifiers.
  TermSet denied_;                  // Those of the clauses that have a negation.
  uint64_t opening_ = 0;            // The first word, if it has a capital: a name, or any word.
  std::vector<uint64_t> in_order_;  // As written, with repeats and with those that only frame a statement.
};

class MemoryMatcher {
 public:
  // Adds a text of the memory.
  void Add(std::string_view text);

  bool IsSaidBy(const SentenceTerms& sentence, Closeness closeness) const;
  // The sentences that say it in the prompt that it came from, where it may stand in wholly other words. If
  // none stands out, they are all but the questions.
  SentenceSet FindInSourcePrompt(const Prose& prompt) const;
  // Whether `sentence` has more terms of `other` than of this.
  bool IsCloserTo(const MemoryMatcher& other, const SentenceTerms& sentence) const;
  // Whether `sentence` may give a value of this memory, in whatever words. It is a quick test, for the next.
  bool MayGiveValue(const SentenceTerms& sentence) const;
  // Whether it gives one that `successor` has dropped.
  bool GivesDroppedValue(const SentenceTerms& sentence, const MemoryMatcher& successor) const;

  const TermSet& terms() const { return terms_; }
  // For a substring index: a text that says it from afar has two fragments of some group, or its only one.
  const std::vector<std::vector<std::string>>& fragments() const { return fragments_; }

 private:
  struct Statement {
    SentenceTerms terms;
    bool minor = false;  // A short sentence among others, such as "Be careful."
  };

  bool SharesName(const SentenceTerms& sentence) const;

  std::vector<Statement> statements_;  // Its sentences, and their longer clauses.
  TermSet terms_;
  TermSet names_;
  std::vector<std::vector<std::string>> fragments_;
};

// Whether `prompt` only asks to remember what was said before it.
bool PointsBack(std::string_view prompt);

}  // namespace remora::text
