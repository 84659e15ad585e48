#include "index-service/text/secrets/private_spans.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "index-service/text/patterns.h"

namespace remora::text {
namespace {

bool EndsWithTag(std::string_view text, std::string_view tag) {
  return text.size() >= tag.size() &&
         std::ranges::equal(text.substr(text.size() - tag.size()), tag, {}, absl::ascii_tolower);
}

}  // namespace

// Tags are looked for in what has been kept, so that removing one span cannot put a new tag together.
void RemovePrivateSpans(std::string& text, SecretCounts& counts) {
  constexpr std::string_view kOpen = "<private>";
  constexpr std::string_view kClose = "</private>";
  static const LazyRE2 opens = {"(?i)<private>", kBytes};
  if (!PartialMatch(text, opens)) return;
  static const LazyRE2 closes = {"(?i)</private>", kBytes};
  const bool closed = PartialMatch(text, closes);
  std::string kept;
  size_t depth = 0;
  size_t span_start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    kept += text[i];
    if (text[i] != '>') continue;
    if (EndsWithTag(kept, kOpen)) {
      const char before = kept.size() > kOpen.size() ? kept[kept.size() - kOpen.size() - 1] : ' ';
      const bool only_named = before == '`' && text[i + 1] == '`';
      const bool type_argument = !closed && absl::ascii_isalnum(before) && kept.ends_with("<Private>");
      if (only_named || type_argument || depth++ > 0) continue;
      span_start = kept.size() - kOpen.size();
    } else if (depth > 0 && EndsWithTag(kept, kClose)) {
      if (--depth > 0) continue;
      kept.resize(span_start);
      ++counts["private"];
    }
  }
  if (depth > 0) {
    kept.resize(span_start);
    kept += kRedacted;
    ++counts[std::string(kUnclosedPrivate)];
  }
  text = std::move(kept);
}

}  // namespace remora::text
