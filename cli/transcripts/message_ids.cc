#include "cli/transcripts/message_ids.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "common/hash.h"
#include "common/utf8.h"

namespace remora::cli::capture {

std::string MessageIds::Next(std::string_view conversation, std::string_view text) {
  constexpr size_t kLongestLikeness = 16;
  text = utf8::Trim(text);
  std::string likeness = std::to_string(text.size());
  for (size_t i = 0; i < text.size() && likeness.size() < kLongestLikeness; ++i) {
    if (i == 0 || absl::ascii_isspace(text[i - 1])) likeness += text[i];
  }
  const uint64_t hash = StableHash(likeness);
  return fmt::format("{} {} {}", conversation, HexHash(likeness), seen_[hash]++);
}

}  // namespace remora::cli::capture
