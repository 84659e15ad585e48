#include "index-service/text/secrets/base64_text.h"

#include <absl/strings/ascii.h>

#include <cstdint>

namespace remora::text {

std::string DecodeBase64Text(std::string_view encoded) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  uint32_t bits = 0;
  uint32_t count = 0;
  for (const char c : encoded) {
    if (absl::ascii_isspace(c)) continue;
    const size_t digit = kDigits.find(c);
    if (digit == std::string_view::npos) break;
    bits = (bits << 6U) | static_cast<uint32_t>(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    const auto byte = static_cast<char>(bits >> count);
    if (!absl::ascii_isprint(byte) && !absl::ascii_isspace(byte)) break;
    text += byte;
  }
  return text;
}

}  // namespace remora::text
