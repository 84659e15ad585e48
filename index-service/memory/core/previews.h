// Keeps replies within what a model can read, by cutting texts to previews that say how long the whole is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "common/utf8.h"

namespace remora::memory {

// Cuts `text` to `preview_chars` characters and returns its former length; nullopt if it was not longer.
// A size of 0 or less never cuts.
inline std::optional<int64_t> CutToPreview(std::string& text, int64_t preview_chars) {
  const auto length = static_cast<int64_t>(utf8::Length(text));
  if (preview_chars <= 0 || length <= preview_chars) return std::nullopt;
  text.resize(utf8::Prefix(text, static_cast<size_t>(preview_chars)).size());
  return length;
}

// The start of `text`, enough to recognise it.
inline std::string Glimpse(std::string_view text, size_t characters = 200) {
  const std::string_view start = utf8::Prefix(text, characters);
  return std::string(start) + (start.size() < text.size() ? "…" : "");
}

// Characters that a reply may spend on whole texts. The first text always fits; after one that does not,
// none does.
class Budget {
 public:
  explicit Budget(int64_t characters) : left_(characters) {}

  bool Spend(size_t characters) {
    left_ -= static_cast<int64_t>(characters);
    return std::exchange(first_, false) || left_ >= 0;
  }

 private:
  int64_t left_;
  bool first_ = true;
};

}  // namespace remora::memory
