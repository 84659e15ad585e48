// The sentences of a prompt that could be statements.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace remora::text::statements {

struct Sentence {
  std::string_view text;  // Part of the prompt, without a filler or a "remember that" at its start.
  size_t place = 0;       // Among the sentences of the prompt's prose, from 1.
  size_t line = 0;        // Equal for the sentences of one line.
  bool question = false;
  bool requested = false;  // It asks to be remembered.
};

// The first `limit` of them. Code, quotations, pasted output and overlong sentences are left out.
std::vector<Sentence> SentencesOf(std::string_view prompt, size_t limit);

}  // namespace remora::text::statements
