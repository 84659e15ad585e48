#include "client/project/path_patterns.h"

#include <absl/strings/ascii.h>

namespace remora {

bool MatchesGlob(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  for (size_t matched = star;; matched += star) {
    text.remove_prefix(matched);
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return text.ends_with(pattern);
    matched = text.find(pattern.substr(0, star));
    if (matched == std::string_view::npos) return false;
  }
}

std::string Slug(std::string_view path, std::string_view kept) {
  std::string slug;
  for (const char symbol : path) {
    if (absl::ascii_isalnum(symbol) || kept.find(symbol) != std::string_view::npos) {
      slug += symbol;
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  if (slug.ends_with('-')) slug.pop_back();
  return slug;
}

}  // namespace remora
