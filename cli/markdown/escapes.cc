#include "cli/markdown/escapes.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "cli/base/terminal.h"
#include "common/utf8.h"

namespace remora::cli::files {
namespace {

constexpr char32_t kByteOrderMark = 0xFEFF;

struct Reference {
  char32_t character;
  size_t length;
};

std::optional<Reference> ReferenceAt(std::string_view text) {
  if (text.starts_with("&lt;")) return Reference{'<', 4};
  if (text.starts_with("&amp;")) return Reference{'&', 5};
  if (!text.starts_with("&#")) return std::nullopt;
  uint32_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + 2, end, number);
  const bool is_character = number <= 0x10FFFF && (number < 0xD800 || number > 0xDFFF);
  if (error != std::errc() || stop == end || *stop != ';' || !is_character) return std::nullopt;
  return Reference{number, static_cast<size_t>(stop + 1 - text.data())};
}

// Whether what follows a "<" could act, or hide what comes after it, where the file is rendered. "<int>"
// cannot.
bool OpensActiveHtml(std::string_view rest) {
  constexpr auto kRawTextTags = std::to_array<std::string_view>(
      {"script", "style", "textarea", "title", "iframe", "noembed", "noframes", "noscript", "plaintext",
       "xmp", "template", "select", "object", "svg", "math"});
  if (rest.starts_with('!') || rest.starts_with('?')) return true;
  if (rest.empty() || !absl::ascii_isalpha(static_cast<unsigned char>(rest[0]))) return false;
  const size_t stop = rest.find_first_of("=>");
  if (stop == std::string_view::npos || rest[stop] == '=') return true;
  const std::string name = absl::AsciiStrToLower(std::string(rest.substr(0, rest.find_first_of(" \t\n/>"))));
  return std::ranges::find(kRawTextTags, name) != kRawTextTags.end();
}

// macOS takes a letter with an accent after it for the accented letter.
bool IsCombining(char32_t c) { return (c >= 0x300 && c <= 0x36F) || c == 0x3099 || c == 0x309A; }

}  // namespace

std::string EscapeText(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    const char32_t c = utf8::Next(text, position);
    const bool at_edge = start == 0 || position == text.size();
    const bool is_blank = c == ' ' || c == '\t';
    const bool is_hidden = is_blank || c == '\n' ? at_edge || (is_blank && text[position] == '\n')
                                                 : IsControl(c) || c == kByteOrderMark;
    if (is_hidden) {
      escaped += fmt::format("&#{};", static_cast<uint32_t>(c));
    } else if (c == '&' && ReferenceAt(text.substr(start))) {
      escaped += "&amp;";
    } else if (c == '<' && OpensActiveHtml(text.substr(position))) {
      escaped += "&lt;";
    } else {
      escaped += text.substr(start, position - start);
    }
  }
  return escaped;
}

std::string UnescapeText(std::string_view text) {
  std::string plain;
  for (size_t at = 0; (at = text.find('&')) != std::string_view::npos;) {
    const Reference reference = ReferenceAt(text.substr(at)).value_or(Reference{'&', 1});
    plain += text.substr(0, at);
    utf8::Append(reference.character, plain);
    text.remove_prefix(at + reference.length);
  }
  return plain.append(text);
}

std::string EscapeName(std::string_view name, std::string_view also) {
  std::string escaped;
  for (size_t position = 0; position < name.size();) {
    const size_t start = position;
    const char32_t c = utf8::Next(name, position);
    const std::string_view bytes = name.substr(start, position - start);
    if (c == '%' || IsControl(c) || IsCombining(c) || c == kByteOrderMark ||
        also.find(bytes) != std::string_view::npos) {
      for (const char byte : bytes) escaped += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    } else {
      escaped += bytes;
    }
  }
  return escaped;
}

std::string UnescapeName(std::string_view name) {
  std::string plain;
  for (size_t at = 0; at < name.size(); ++at) {
    uint8_t byte = 0;
    const char* const digits = name.data() + at + 1;
    if (name[at] == '%' && at + 2 < name.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += name[at];
    }
  }
  return plain;
}

}  // namespace remora::cli::files
