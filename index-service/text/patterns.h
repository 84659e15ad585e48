// Matching text against RE2 patterns and sets of bytes.
#pragma once

#include <re2/re2.h>

#include <string_view>

namespace remora::text {

// For a pattern in ASCII, matching bytes is exact, and works on malformed UTF-8 too.
inline constexpr RE2::CannedOptions kBytes = RE2::Latin1;

inline bool PartialMatch(std::string_view text, const LazyRE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, *pattern);
}

inline bool FullMatch(std::string_view text, const LazyRE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, *pattern);
}

inline bool IsOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace remora::text
