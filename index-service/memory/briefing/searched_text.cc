#include "index-service/memory/briefing/searched_text.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "common/utf8.h"
#include "index-service/text/own_words.h"
#include "index-service/text/paste_cues.h"
#include "index-service/text/patterns.h"

namespace remora::briefing {
namespace {

constexpr size_t kEndChars = 500;
constexpr size_t kLogEndChars = 20'000;
constexpr size_t kFewestLogLines = 3;
constexpr size_t kMostErrorLines = 4;
constexpr size_t kLineChars = 200;

std::string EndsOf(std::string_view text, size_t characters) {
  const size_t length = utf8::Length(text);
  if (length <= 2 * characters) return std::string(text);
  return fmt::format("{}\n{}", utf8::Prefix(text, characters),
                     text.substr(utf8::Prefix(text, length - characters).size()));
}

std::vector<std::string> LinesOf(const std::string& text) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
  for (std::string& line : lines) line = std::string(utf8::Trim(line));
  return lines;
}

// Without its time and level. Empty unless it names an error.
std::string ErrorIn(std::string line) {
  static const LazyRE2 error = {
      R"((?i)error|exception|\berr\b|\bfail|fatal|panic|denied|refused|not found|no such|cannot|can't|could not|unable to|timed out|undefined|unexpected|invalid|^E {3})"};
  static const LazyRE2 boilerplate = {
      R"((?i)\b0 (?:errors?|fail)|completed with exit code|a complete log|for more information|^traceback)"};
  static const LazyRE2 stamp = {R"(^(?:\[?[\d/T:.,Z+-]{8,}\]? *)+)"};
  if (!text::PartialMatch(line, error) || text::PartialMatch(line, boilerplate) ||
      text::paste_cues::IsStackFrame(line))
    return "";
  RE2::Replace(&line, *stamp, "");
  return std::string(utf8::Prefix(line, kLineChars));
}

}  // namespace

std::string SearchedText(std::string_view prompt) {
  const std::string text = EndsOf(utf8::Trim(prompt), kLogEndChars);
  const std::vector<std::string> lines = LinesOf(text);
  if (lines.size() < kFewestLogLines ||
      std::cmp_less(std::ranges::count_if(lines, text::paste_cues::IsOutput), kFewestLogLines))
    return EndsOf(text, kEndChars);

  std::vector<std::string> own;
  bool fenced = false;
  for (std::string& line : LinesOf(text::OwnWords(text))) {
    const bool is_fence = line.starts_with("```");
    fenced = fenced != is_fence;
    if (!fenced && !is_fence && !text::paste_cues::IsOutput(line)) own.push_back(std::move(line));
  }
  std::vector<std::string> errors;
  for (const std::string& line : lines) {
    if (errors.size() == kMostErrorLines) break;
    std::string error = ErrorIn(line);
    if (!error.empty() && std::ranges::count(errors, error) == 0 && std::ranges::count(own, line) == 0)
      errors.push_back(std::move(error));
  }
  return fmt::format("{}\n{}", EndsOf(fmt::format("{}", fmt::join(own, "\n")), kLineChars),
                     fmt::join(errors, "\n"));
}

}  // namespace remora::briefing
