// The words of a claim as a set.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "index-service/text/claims/claim.h"
#include "index-service/text/claims/vocabulary.h"

namespace remora::claims {

inline bool Has(std::span<const Word> words, const std::string& key) {
  return std::ranges::find(words, key, &Word::key) != words.end();
}

inline bool Has(std::span<const Word> words, Word::Sort sort) {
  return std::ranges::find(words, sort, &Word::sort) != words.end();
}

inline std::vector<Word> Without(std::vector<Word> words, std::span<const Word> others) {
  std::erase_if(words, [&](const Word& word) { return Has(others, word.key); });
  return words;
}

// Whether `words` has `word` or one that excludes it.
inline bool HasRival(std::span<const Word> words, const Word& word) {
  return std::ranges::any_of(words,
                             [&](const Word& other) { return FamilyOf(other.key) == FamilyOf(word.key); });
}

// Appends those of `more` that `words` lacks.
inline void AddWords(std::vector<Word>& words, std::span<const Word> more) {
  for (const Word& word : more) {
    if (!Has(words, word.key)) words.push_back(word);
  }
}

}  // namespace remora::claims
