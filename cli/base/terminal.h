// Text for people.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace remora::cli {

// A control character, or one that overrides the direction of text.
bool IsControl(char32_t c);

// Stored text must not drive the terminal: control characters and direction overrides become visible
// escapes. Each line after the first starts with `indent`. JSON stays JSON, of the same value.
std::string Printable(std::string_view text, std::string_view indent = "");

// The same for a name, which must not start a line of its own either.
std::string PrintableLine(std::string_view text);

// The start of the first line, printable, with an ellipsis if there is more.
std::string Preview(std::string_view text, size_t characters);

// Passes on, to standard error, what the service has to say about the settings.
void PrintNotice(const std::optional<std::string>& notice);

// Says how many secrets of each kind the service removed, if any.
void PrintRedacted(const std::map<std::string, int64_t>& redacted);

// The numbers are the terminal's.
enum class Style : uint8_t { kBold = 1, kFaint = 2, kRed = 31, kGreen = 32, kYellow = 33, kCyan = 36 };

// For standard output. Plain unless that is a terminal, TERM names one that is not dumb, and NO_COLOR is
// empty.
std::string Styled(Style style, std::string_view text);

// "1 memory", "2 memories".
std::string Count(int64_t number, std::string_view one, std::string_view many);

std::string FormatBytes(int64_t bytes);

}  // namespace remora::cli
