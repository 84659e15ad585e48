// Editing a person's text file so that it stays as they saved it: its encoding, its mark and its line
// endings.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace remora::cli::setup {

struct Text {
  enum class Encoding : uint8_t { kBytes, kUtf16Little, kUtf16Big };

  std::string content;  // UTF-16 becomes UTF-8. Any other bytes pass through, valid or not.
  Encoding encoding = Encoding::kBytes;
  std::string mark;  // The byte order mark, if there is one.
};

// Encode(Decode(bytes)) is `bytes`. InvalidArgument: it is not text.
absl::StatusOr<Text> Decode(std::string_view bytes);
std::string Encode(const Text& text);

// `addition`, whose lines end in LF, with the line ending that `text` uses last.
std::string WithNewlinesOf(std::string_view text, std::string_view addition);

// The line that holds `at`, without its ending.
size_t LineStart(std::string_view text, size_t at);
size_t LineEnd(std::string_view text, size_t at);

// Adds `lines` after a blank line. A text that lacks a final newline still does.
void AppendParagraph(std::string& text, std::string_view lines);

// Erases the lines that hold `first` and `last`, and those between.
void EraseLines(std::string& text, size_t first, size_t last);
// Also erases a blank line before them, which takes back AppendParagraph.
void EraseParagraph(std::string& text, size_t first, size_t last);

}  // namespace remora::cli::setup
