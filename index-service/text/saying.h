// Whether a sentence says what a memory says, judged by their terms. It finds the sentences of a conversation
// that must go with an erased memory, or are outdated with a superseded one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace remora::text {

// How much there is besides the words to tie a sentence to a memory. The more, the fewer words it takes.
enum class Tie : uint8_t {
  kNone,    // It must have all the terms of one of the memory's sentences, or be most of one.
  kNear,    // It was said at about the same time. Half the terms will do.
  kSource,  // The memory came from this exchange. A shared name will do.
};

// The terms of one sentence.
class Gist {
 public:
  explicit Gist(std::string_view sentence);

  bool Says(const Gist& statement, Tie tie) const;

  const std::vector<uint64_t>& terms() const { return terms_; }

 private:
  bool IsName(uint64_t term) const;

  std::vector<uint64_t> terms_;     // Hashed, and sorted.
  std::vector<uint64_t> names_;     // Those with a digit or a capital inside the sentence, and identifiers.
  std::vector<uint64_t> in_order_;  // As written, with repeats and with those that only frame a statement.
};

// What a memory says.
class Saying {
 public:
  // Adds a text of the memory.
  void Add(std::string_view text);

  bool IsSaidBy(const Gist& sentence, Tie tie) const;

  // Whether `sentence` is nearer to `rival`: it has more of what only `rival` says than of what only this
  // does.
  bool FitsWorse(const Gist& sentence, const Saying& rival) const;

  // Those of all its sentences, in order.
  std::vector<uint64_t> Terms() const;

  // For a substring index: a text that says it with no tie has two fragments of some group, or its only one.
  const std::vector<std::vector<std::string>>& fragments() const { return fragments_; }

 private:
  struct Statement {
    Gist gist;
    bool minor = false;  // A short sentence among others, such as "Be careful."
  };

  std::vector<Statement> statements_;
  std::vector<std::vector<std::string>> fragments_;
};

}  // namespace remora::text
