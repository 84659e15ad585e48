#include "cli/documents/text.h"

#include <absl/strings/str_replace.h>

#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::setup {
namespace {

using enum Text::Encoding;

constexpr char32_t kHighSurrogate = 0xD800;
constexpr char32_t kLowSurrogate = 0xDC00;
constexpr char32_t kFirstPaired = 0x10000;

absl::StatusOr<std::string> FromUtf16(std::string_view bytes, size_t high_byte) {
  const auto unit = [&](size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0;
    return static_cast<unsigned char>(bytes[at + high_byte]) * 256U +
           static_cast<unsigned char>(bytes[at + 1 - high_byte]);
  };
  const auto is_among = [](char32_t value, char32_t first) {
    return value >= first && value < first + 0x400;
  };
  std::string content;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    char32_t character = unit(at);
    if (is_among(character, kHighSurrogate) && is_among(unit(at + 2), kLowSurrogate)) {
      at += 2;
      character = kFirstPaired + ((character - kHighSurrogate) << 10U) + (unit(at) - kLowSurrogate);
    } else if (character == 0 || is_among(character, kHighSurrogate) || is_among(character, kLowSurrogate)) {
      return InvalidArgument("it is neither UTF-8 nor sound UTF-16");
    }
    utf8::Append(character, content);
  }
  return content;
}

// Where the line ending before `at` starts; `at` if there is none.
size_t BeforeNewline(std::string_view text, size_t at) {
  const std::string_view before = text.substr(0, at);
  if (before.ends_with("\r\n")) return at - 2;
  return before.ends_with('\n') || before.ends_with('\r') ? at - 1 : at;
}

void Erase(std::string& text, size_t first, size_t last, bool with_blank_line) {
  size_t begin = LineStart(text, first);
  size_t end = LineEnd(text, last);
  if (begin == 0) end += text.compare(end, 2, "\r\n") == 0 ? 2 : 1;
  begin = BeforeNewline(text, begin);
  if (with_blank_line) begin = BeforeNewline(text, begin);
  text.erase(begin, end - begin);
}

}  // namespace

absl::StatusOr<Text> Decode(std::string_view bytes) {
  Text text;
  for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
    if (bytes.starts_with(mark)) text.mark = mark;
  }
  bytes.remove_prefix(text.mark.size());
  // Without a mark, UTF-16 shows in the zero halves of its ASCII characters.
  const size_t zero = bytes.find('\0');
  if (text.mark.size() != 2 && zero == std::string_view::npos) {
    text.content = bytes;
    return text;
  }
  if (text.mark.size() == 3) return InvalidArgument("it is not text: it holds a zero byte");
  const bool big = text.mark.empty() ? zero % 2 == 0 : text.mark == "\xFE\xFF";
  text.encoding = big ? kUtf16Big : kUtf16Little;
  ASSIGN_OR_RETURN(text.content, FromUtf16(bytes, big ? 0 : 1));
  return text;
}

std::string Encode(const Text& text) {
  if (text.encoding == kBytes) return text.mark + text.content;
  std::string bytes = text.mark;
  const auto append = [&](char32_t unit) {
    const auto high = static_cast<char>(unit >> 8U);
    const auto low = static_cast<char>(unit & 0xFFU);
    bytes += text.encoding == kUtf16Big ? std::string{high, low} : std::string{low, high};
  };
  for (size_t at = 0; at < text.content.size();) {
    const char32_t character = utf8::Next(text.content, at);
    if (character < kFirstPaired) {
      append(character);
    } else {
      append(kHighSurrogate + ((character - kFirstPaired) >> 10U));
      append(kLowSurrogate + (character & 0x3FFU));
    }
  }
  return bytes;
}

std::string WithNewlinesOf(std::string_view text, std::string_view addition) {
  const size_t end = LineStart(text, text.size());
  const size_t begin = BeforeNewline(text, end);
  if (begin == end) return std::string(addition);
  return absl::StrReplaceAll(std::string(addition), {{"\n", std::string(text.substr(begin, end - begin))}});
}

size_t LineStart(std::string_view text, size_t at) { return text.substr(0, at).find_last_of("\r\n") + 1; }

size_t LineEnd(std::string_view text, size_t at) {
  return std::min(text.find_first_of("\r\n", at), text.size());
}

void AppendParagraph(std::string& text, std::string_view lines) {
  if (text.empty()) {
    text = fmt::format("{}\n", lines);
  } else if (BeforeNewline(text, text.size()) < text.size()) {
    text += WithNewlinesOf(text, fmt::format("\n{}\n", lines));
  } else {
    text += WithNewlinesOf(text, fmt::format("\n\n{}", lines));
  }
}

void EraseLines(std::string& text, size_t first, size_t last) { Erase(text, first, last, false); }

void EraseParagraph(std::string& text, size_t first, size_t last) { Erase(text, first, last, true); }

}  // namespace remora::cli::setup
