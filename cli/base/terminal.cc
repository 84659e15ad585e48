#include "cli/base/terminal.h"

#include <fmt/core.h>

#include "common/utf8.h"

namespace remora::cli {
namespace {

bool IsControl(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string Printable(std::string_view text, std::string_view indent) {
  std::string shown;
  for (size_t position = 0; position < text.size();) {
    if (text.substr(position).starts_with("\r\n")) ++position;
    const char32_t character = utf8::Next(text, position);
    if (character == '\n') {
      shown.append("\n").append(indent);
    } else if (character != '\t' && IsControl(character)) {
      shown += fmt::format("\\u{:04x}", static_cast<uint32_t>(character));
    } else {
      utf8::Append(character == utf8::kInvalid ? U'\uFFFD' : character, shown);
    }
  }
  return shown;
}

std::string Count(int64_t number, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", number, number == 1 ? one : many);
}

std::string FormatBytes(int64_t bytes) {
  const double kib = static_cast<double>(bytes) / 1024;
  return kib < 1024 ? fmt::format("{:.0f} KiB", kib) : fmt::format("{:.1f} MiB", kib / 1024);
}

}  // namespace remora::cli
