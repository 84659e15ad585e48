#include "cli/base/terminal.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "common/os/process.h"
#include "common/utf8.h"

namespace remora::cli {

bool IsControl(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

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

std::string PrintableLine(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"\n", "\\n"}, {"\t", "\\t"}});
}

std::string Preview(std::string_view text, size_t characters) {
  const std::string_view start = utf8::Prefix(text.substr(0, text.find_first_of("\r\n")), characters);
  return Printable(start) + (start.size() < text.size() ? "…" : "");
}

void PrintNotice(const std::optional<std::string>& notice) {
  if (notice) fmt::print(stderr, "remora: {}\n", Printable(*notice));
}

void PrintRedacted(const std::map<std::string, int64_t>& redacted) {
  std::string kinds;
  for (const auto& [kind, number] : redacted)
    kinds += fmt::format("{}{} ({})", kinds.empty() ? "" : ", ", PrintableLine(kind), number);
  if (!kinds.empty()) fmt::print("{} {}\n", Styled(Style::kYellow, "Secrets were removed:"), kinds);
}

std::string Styled(Style style, std::string_view text) {
  static const bool in_colour = [] {
    Environment environment = CurrentEnvironment();
    return IsTerminal(StandardOutput()) && environment["NO_COLOR"].empty() && !environment["TERM"].empty() &&
           environment["TERM"] != "dumb";
  }();
  if (!in_colour || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

std::string Count(int64_t number, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", number, number == 1 ? one : many);
}

std::string FormatBytes(int64_t bytes) {
  const double kib = static_cast<double>(bytes) / 1024;
  return kib < 1024 ? fmt::format("{:.0f} KiB", kib) : fmt::format("{:.1f} MiB", kib / 1024);
}

}  // namespace remora::cli
