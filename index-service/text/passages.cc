#include "index-service/text/passages.h"

#include <algorithm>
#include <array>

#include "common/utf8.h"

namespace remora::text {
namespace {

// Sizes are in bytes, which track a model's tokens across scripts better than characters do.
constexpr size_t kLongestShortText = 640;
constexpr size_t kLongestPassage = 320;
constexpr size_t kShortestPassage = 32;  // A heading or a fragment joins what follows it.

bool EndsSentence(std::string_view head, char next) {
  static constexpr std::array<std::string_view, 5> kFullStops = {"\n", "。", "！", "？", "।"};
  // A space must follow an ASCII stop, or "retry.cc" and "3.14" would be cut.
  if (next == ' ' && (head.ends_with('.') || head.ends_with('!') || head.ends_with('?'))) return true;
  return std::ranges::any_of(kFullStops, [&](std::string_view stop) { return head.ends_with(stop); });
}

// Where the first passage of `text` ends: after its first sentence, else after a word, else after a
// character. A fact that shares a vector with sentences on other subjects is no longer close to any question
// about it.
size_t PassageEnd(std::string_view text) {
  for (size_t end = kShortestPassage; end < text.size() && end <= kLongestPassage; ++end) {
    if (EndsSentence(text.substr(0, end), text[end])) return end;
  }
  if (text.size() <= kLongestPassage) return text.size();
  if (const size_t space = text.rfind(' ', kLongestPassage);
      space != std::string_view::npos && space > kShortestPassage) {
    return space;
  }
  size_t end = kLongestPassage;
  while (end > kShortestPassage && utf8::IsContinuation(text[end])) --end;
  return end;
}

}  // namespace

std::vector<std::string_view> Passages(std::string_view text) {
  std::vector<std::string_view> passages;
  text = utf8::Trim(text);
  if (text.size() <= kLongestShortText) return passages;
  while (!text.empty()) {
    const size_t end = PassageEnd(text);
    passages.push_back(utf8::Trim(text.substr(0, end)));
    text = utf8::TrimStart(text.substr(end));
  }
  return passages;
}

}  // namespace remora::text
