// Small tools for reading the text around a match.
#pragma once

#include <re2/re2.h>

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "index-service/text/patterns.h"

namespace remora::text {

// What stands in place of a secret.
inline constexpr std::string_view kRedacted = "[redacted]";

// A rule reads no further than this from its match, and judges a longer value by its start, which keeps the
// whole scan linear.
inline constexpr size_t kLongestValue = 200;

// The end of what stands before a match.
inline std::string_view Tail(std::string_view text, size_t length = 64) {
  return text.substr(text.size() - std::min(text.size(), length));
}

// Removes a match of `pattern` from the start of `text`, if there is one within kLongestValue.
inline bool Skip(std::string_view& text, const LazyRE2& pattern) {
  re2::StringPiece found;
  const std::string_view start = text.substr(0, kLongestValue);
  if (!pattern->Match({start.data(), start.size()}, 0, start.size(), RE2::ANCHOR_START, &found, 1))
    return false;
  text.remove_prefix(found.size());
  return true;
}

inline bool StartsWith(std::string_view text, const LazyRE2& pattern) { return Skip(text, pattern); }

// What follows `part`, which is a view into `text`.
inline std::string_view After(std::string_view part, std::string_view text) {
  return text.substr(static_cast<size_t>(part.data() - text.data()) + part.size());
}

// Calls `visit` with each piece of `text` between any of `separators`, but for the empty ones.
template <typename Visit>
void ForEachPiece(std::string_view text, std::string_view separators, Visit visit) {
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) visit(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

class WordSet {
 public:
  // `words` is a literal, with spaces between them.
  explicit WordSet(std::string_view words) {
    ForEachPiece(words, " ", [this](std::string_view word) { words_.insert(word); });
  }

  bool contains(std::string_view word) const { return words_.contains(word); }

 private:
  std::unordered_set<std::string_view> words_;
};

}  // namespace remora::text
