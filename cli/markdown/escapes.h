// How any text is spelled in a file, or in its name, so that reading it back gives the same text.
#pragma once

#include <string>
#include <string_view>

namespace remora::cli::files {

// Leaves nearly all text as it is, for grep. Markdown's character references stand for control characters,
// for white space that editors trim, and for a "<" that would open a comment or active HTML.
std::string EscapeText(std::string_view text);
std::string UnescapeText(std::string_view text);

// Spells "%", control characters, combining accents and the characters of `also` as URLs do.
std::string EscapeName(std::string_view name, std::string_view also);
// A "%" that starts no escape stands for itself.
std::string UnescapeName(std::string_view name);

}  // namespace remora::cli::files
