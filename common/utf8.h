// UTF-8 by code points, which is what every length and limit in the tools counts.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace remora::utf8 {

inline constexpr char32_t kInvalid = 0xFFFFFFFF;

// Whether `byte` is part of a character but not its start.
constexpr bool IsContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// Decodes the character at `position`, which must be inside `text`, and steps past it. A malformed
// sequence gives kInvalid and a step of one byte.
char32_t Next(std::string_view text, size_t& position);

void Append(char32_t character, std::string& out);

bool IsValid(std::string_view text);

// `text` with each malformed byte replaced by U+FFFD.
std::string Repair(std::string_view text);

// The functions below take valid UTF-8.

size_t Length(std::string_view text);

// The first `count` characters, or all of `text` if it has fewer.
std::string_view Prefix(std::string_view text, size_t count);

// Unicode white space, U+3000 included.
bool IsSpace(char32_t character);

std::string_view TrimStart(std::string_view text);
std::string_view Trim(std::string_view text);

}  // namespace remora::utf8
