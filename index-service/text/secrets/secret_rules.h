// The shapes in which secrets appear in text.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace remora::text {

// A rule judges a longer value by its start, which keeps the whole scan linear.
inline constexpr size_t kLongestValue = 200;

struct SecretMatch {
  std::string_view before;  // All the text before the pattern's group.
  std::string_view group;
  std::string_view after;  // All the text after it.
};

struct SecretRule {
  std::string_view kind;
  const char* pattern;  // Has one group.
  // Given a match of the pattern, answers with the secret there, or nothing.
  std::string_view (*find)(const SecretMatch&);
};

// Where two rules find the same secret, the earlier one names it.
std::span<const SecretRule> SecretRules();

}  // namespace remora::text
