#include "index-service/memory/recall/exclusions.h"

#include <algorithm>

#include "common/utf8.h"
#include "index-service/text/unicode.h"

namespace remora::memory {

Exclusions::Exclusions(std::span<const std::string> texts) {
  for (const std::string& text : texts) {
    if (const std::string_view trimmed = utf8::Trim(text); !trimmed.empty())
      folded_.push_back(text::Fold(trimmed));
  }
}

bool Exclusions::Covers(std::string_view text) const {
  constexpr size_t kShortestPrefix = 32;
  if (empty()) return false;
  const std::string candidate = text::Fold(utf8::Trim(text));
  return std::ranges::any_of(folded_, [&](const std::string& entry) {
    if (!candidate.starts_with(entry) && !entry.starts_with(candidate)) return false;
    return entry.size() == candidate.size() || utf8::Length(entry) >= kShortestPrefix;
  });
}

}  // namespace remora::memory
