// What a sentence claims, judged by its words, and whether two claims agree or conflict.
//
// A cosine alone is not enough: "limit is 4" and "limit is 9" are closer than most paraphrases. So words
// decide what differs, and a high cosine only lets minor differences count as a paraphrase.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora::claims {

struct Word {
  enum class Sort : uint8_t {
    kPlain,
    kName,       // "Postgres", "vendor/lib".
    kNumber,     // "4", "v2", "three".
    kQualifier,  // "before", "only", "without".
  };

  std::string key;  // Folded and stemmed; the same for common synonyms.
  Sort sort = Sort::kPlain;
  bool limits = false;  // It says where or when the claim holds: "frontend" in "use jest for the frontend".
};

struct Claim {
  explicit Claim(std::string_view text);

  std::vector<Word> words;    // In order, each once, without those that only frame it: "please", "always".
  std::vector<Word> against;  // "npm" in "we use pnpm, not npm".
  bool negated = false;
  bool replaces = false;  // `against` is what `words` take the place of, and not a rule of its own.
  bool permits = false;   // It leaves a choice: "you can", "no need to", "not every".
  bool lists = false;     // It joins several things: "test and lint".
  bool foreign = false;   // Not in English.
  bool ordered = false;   // Its words in another order would say something else.
  bool tells_change = false;
};

struct Comparison {
  enum class Kind : uint8_t {
    kNone,
    kEqual,      // The same words.
    kSame,       // The same in other words.
    kClose,      // May be the same.
    kConflicts,  // May be at odds.
    kReverses,   // Cannot both hold.
  };

  Kind kind = Kind::kNone;
  float likelihood = 0;  // For ordering; not a probability.

  bool agrees() const { return kind == Kind::kEqual || kind == Kind::kSame; }
  bool disagrees() const { return kind >= Kind::kConflicts; }
};

// `cosine` is on the scale of search::OnCommonScale.
Comparison Compare(const Claim& older, const Claim& newer, std::optional<float> cosine);

// Equal for texts that differ only in the case of their first letter, in spacing and in closing punctuation.
// Case elsewhere may matter: `-d` is not `-D`.
std::string DuplicateKey(std::string_view text);

}  // namespace remora::claims
