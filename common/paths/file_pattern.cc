#include "common/paths/file_pattern.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace remora {

FilePattern::FilePattern(std::string_view pattern, std::string_view root) : root_(root) {
  if (pattern.starts_with("./")) pattern.remove_prefix(2);
  while (pattern.ends_with('/')) pattern.remove_suffix(1);
  is_anchored_ = pattern.starts_with('/');
  const size_t wildcard = pattern.find_first_of("*?");
  if (is_anchored_ || wildcard != std::string_view::npos) {
    const std::string glob = absl::StrReplaceAll(
        RE2::QuoteMeta({pattern.data(), pattern.size()}),
        {{R"(\*\*\/)", "(?:.*/)?"}, {R"(\*\*)", ".*"}, {R"(\*)", "[^/]*"}, {R"(\?)", "[^/]"}});
    expression_ = std::make_shared<const RE2>(
        fmt::format("{}{}(?:/|$)", is_anchored_ ? "^" : "(?:^|/)", glob), RE2::Quiet);
  }
  if (is_anchored_) pattern.remove_prefix(pattern.starts_with(root_ + "/") ? root_.size() + 1 : 1);
  size_t end = pattern.find_first_of("*?");
  if (end != std::string_view::npos) {
    const size_t slash = pattern.rfind('/', end);
    end = slash == std::string_view::npos ? 0 : slash;
    wild_ = pattern.substr(end);
  }
  fixed_ = pattern.substr(0, end);
}

bool FilePattern::Names(std::string_view file) const {
  if (file.empty()) return false;
  if (expression_ != nullptr) {
    const auto matches = [&](std::string_view path) {
      return RE2::PartialMatch({path.data(), path.size()}, *expression_);
    };
    if (!is_anchored_ || file.starts_with('/')) return matches(file);
    return matches(fmt::format("/{}", file)) || matches(fmt::format("{}/{}", root_, file));
  }
  if (fixed_.empty()) return false;
  for (size_t at = file.find(fixed_); at != std::string_view::npos; at = file.find(fixed_, at + 1)) {
    const size_t end = at + fixed_.size();
    if ((at == 0 || file[at - 1] == '/') && (end == file.size() || file[end] == '/')) return true;
  }
  return false;
}

}  // namespace remora
