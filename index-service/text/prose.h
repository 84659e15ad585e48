// A text as sentences of words, for finding wording again by its hash and for cutting sentences out.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace remora::text {

// A run of words, whatever their case and whatever stands between them. Its hash is stored.
struct Phrase {
  uint64_t hash = 0;
  size_t words = 0;
};

// One flag for each sentence of a text.
using SentenceSet = std::vector<bool>;

class Prose {
 public:
  // What becomes of a run that follows "never" or "not".
  enum class Negated : uint8_t { kFound, kPassedOver };

  // `text` must outlive this.
  explicit Prose(std::string_view text);

  // They cover the text without gap or overlap. White space belongs to the sentence before it.
  const std::vector<std::string_view>& sentences() const { return sentences_; }

  Phrase Whole() const { return Run(0, prefixes_.size() - 1); }
  Phrase OfSentence(size_t sentence) const;

  // Adds to `found` each sentence that has a part of a run of `words` words whose hash `is_wanted` accepts.
  // A run of one word is also a part of an identifier.
  void FindRuns(size_t words, absl::FunctionRef<bool(uint64_t)> is_wanted, SentenceSet& found,
                Negated negated = Negated::kFound) const;

  // The text without those sentences, trimmed. Empty if no word is left.
  std::string Without(const SentenceSet& cut) const;

 private:
  Phrase Run(size_t first, size_t words) const;
  bool IsNegation(size_t word) const;

  std::vector<std::string_view> sentences_;
  std::vector<size_t> first_words_;  // Of each sentence, and then the number of words.
  std::vector<uint64_t> prefixes_ = {
      0};  // The hash of the first N words, from which that of any run follows.
};

}  // namespace remora::text
