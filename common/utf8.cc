#include "common/utf8.h"

#include <algorithm>
#include <array>

namespace remora::utf8 {
namespace {

size_t TrailingBytes(char32_t lead) {
  if (lead < 0xC2 || lead > 0xF4) return 0;
  if (lead < 0xE0) return 1;
  return lead < 0xF0 ? 2 : 3;
}

}  // namespace

char32_t Next(std::string_view text, size_t& position) {
  const char32_t lead = static_cast<unsigned char>(text[position++]);
  if (lead < 0x80) return lead;
  const size_t trailing = TrailingBytes(lead);
  if (trailing == 0 || trailing > text.size() - position) return kInvalid;
  char32_t character = lead & (0x3FU >> trailing);
  for (const char byte : text.substr(position, trailing)) {
    if (!IsContinuation(byte)) return kInvalid;
    character = (character << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 4> kLeast = {0, 0x80, 0x800, 0x10000};
  const bool surrogate = character >= 0xD800 && character <= 0xDFFF;
  if (character < kLeast[trailing] || character > 0x10FFFF || surrogate) return kInvalid;
  position += trailing;
  return character;
}

void Append(char32_t character, std::string& out) {
  if (character < 0x80) {
    out += static_cast<char>(character);
    return;
  }
  constexpr std::array<char32_t, 4> kLead = {0, 0xC0, 0xE0, 0xF0};
  unsigned trailing = 1U + (character >= 0x800 ? 1U : 0U) + (character >= 0x10000 ? 1U : 0U);
  out += static_cast<char>(kLead[trailing] | (character >> (6 * trailing)));
  while (trailing-- > 0) out += static_cast<char>(0x80U | ((character >> (6 * trailing)) & 0x3FU));
}

bool IsValid(std::string_view text) {
  for (size_t position = 0; position < text.size();) {
    if (Next(text, position) == kInvalid) return false;
  }
  return true;
}

std::string Repair(std::string_view text) {
  std::string repaired;
  for (size_t position = 0; position < text.size();) {
    const char32_t character = Next(text, position);
    Append(character == kInvalid ? U'\uFFFD' : character, repaired);
  }
  return repaired;
}

size_t Length(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, IsContinuation));
}

std::string_view Prefix(std::string_view text, size_t count) {
  size_t end = 0;
  for (; end < text.size() && count > 0; --count) Next(text, end);
  return text.substr(0, end);
}

bool IsSpace(char32_t character) {
  constexpr std::u32string_view kOthers = U"\x85\xA0\u1680\u2028\u2029\u202F\u205F\u3000";
  if (character < 0x80)
    return (character >= 0x09 && character <= 0x0D) || (character >= 0x1C && character <= 0x20);
  return (character >= 0x2000 && character <= 0x200A) || kOthers.find(character) != std::u32string_view::npos;
}

std::string_view TrimStart(std::string_view text) {
  for (size_t next = 0; !text.empty() && IsSpace(Next(text, next)); next = 0) text.remove_prefix(next);
  return text;
}

std::string_view Trim(std::string_view text) {
  text = TrimStart(text);
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && IsContinuation(text[last])) --last;
    if (size_t position = last; !IsSpace(Next(text, position))) break;
    text = text.substr(0, last);
  }
  return text;
}

}  // namespace remora::utf8
