// Recognising private text when it is said again, in part or in other words.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace remora::text {

inline constexpr size_t kMostPrivatePhrases = 256;

// A sentence of private text, or a part of a long one, without its order or its function words.
struct PrivatePhrase {
  std::vector<std::string> stems;  // Sorted, and each once.
  std::vector<std::string> names;  // The names and numbers that give it away alone.

  bool operator==(const PrivatePhrase&) const = default;
};

// The first kMostPrivatePhrases of `span`.
std::vector<PrivatePhrase> PhrasesOf(std::string_view span);

// The stretches of `text` that repeat one of `phrases`, in order. There may be kMostPrivatePhrases of those.
std::vector<std::string_view> FindRepetitions(const std::deque<PrivatePhrase>& phrases,
                                              std::string_view text);

}  // namespace remora::text
