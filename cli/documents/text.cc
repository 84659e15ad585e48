#include "cli/documents/text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "common/status.h"

namespace remora::cli::setup {
namespace {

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
  Text text{.encoding = EncodingOf(bytes)};
  bytes.remove_prefix(text.encoding.mark.size());
  ASSIGN_OR_RETURN(const size_t used, DecodeText(text.encoding, bytes, text.content));
  if (used < bytes.size() || text.content.find('\0') != std::string::npos)
    return InvalidArgument("it is neither UTF-8 text nor UTF-16 text with a byte order mark");
  return text;
}

absl::StatusOr<std::string> Encode(const Text& text) { return EncodeText(text.encoding, text.content); }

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
