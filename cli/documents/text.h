// Edits a user's text file while keeping its encoding, byte order mark and line endings.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "common/os/encoding.h"

namespace remora::cli::setup {

struct Text {
  std::string content;  // UTF-16 becomes UTF-8. Any other bytes pass through, valid or not.
  Encoding encoding;
};

// Encode(Decode(bytes)) is `bytes`. InvalidArgument: it is not text.
absl::StatusOr<Text> Decode(std::string_view bytes);
absl::StatusOr<std::string> Encode(const Text& text);

// `addition`, whose lines end in LF, with the line ending that `text` uses last.
std::string WithNewlinesOf(std::string_view text, std::string_view addition);

// The line that holds `at`, without its ending.
size_t LineStart(std::string_view text, size_t at);
size_t LineEnd(std::string_view text, size_t at);

// Adds `lines` after a blank line. A text that lacks a final newline still does.
void AppendParagraph(std::string& text, std::string_view lines);

// Erases the lines that hold `first` and `last`, and those between.
void EraseLines(std::string& text, size_t first, size_t last);
// Also erases a blank line before them, which undoes AppendParagraph.
void EraseParagraph(std::string& text, size_t first, size_t last);

}  // namespace remora::cli::setup
