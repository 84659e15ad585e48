#include "index-service/text/secrets/secret_values.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "common/utf8.h"
#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/stop_words.h"

namespace remora::text {
namespace {

// Removes an opening quote from `text` even if it is never closed.
std::optional<Value> ReadQuoted(std::string_view& text) {
  static constexpr auto kQuotes =
      std::to_array<std::pair<std::string_view, std::string_view>>({{R"(""")", R"(""")"},
                                                                    {"\"", "\""},
                                                                    {"'", "'"},
                                                                    {"`", "`"},
                                                                    {"\\\"", "\\\""},
                                                                    {"“", "”"},
                                                                    {"‘", "’"},
                                                                    {"„", "“"},
                                                                    {"« ", " »"},
                                                                    {"«", "»"},
                                                                    {"「", "」"},
                                                                    {"『", "』"}});
  for (const auto& [open, close] : kQuotes) {
    if (!text.starts_with(open)) continue;
    text.remove_prefix(open.size());
    size_t end = 0;
    while (end < text.size() && text[end] != '\n' && !text.substr(end).starts_with(close)) {
      end += text[end] == '\\' ? 2 : 1;
    }
    if (end < text.size() && text[end] != '\n') return Value{.text = text.substr(0, end), .quoted = true};
    break;
  }
  return std::nullopt;
}

// Whether a bare value goes on after the ';' or ',' that `rest` starts with, rather than another setting,
// argument or command.
bool ContinuesValue(std::string_view rest) {
  static const LazyRE2 continues = {
      R"([;,][^\s=;,:"'`\\(){}/]*[\d!@#%^&*][^\s=;,:"'`\\(){}]*(?:$|[\s;,"'`]))", kBytes};
  return StartsWith(rest, continues);
}

// The length of the character that `rest` starts with, or 0 if a bare value ends there. Accented, Greek and
// Cyrillic letters belong to it; the scripts that put no space after a value do not.
size_t BareCharacter(std::string_view rest, std::string_view stops) {
  const auto lead = static_cast<unsigned char>(rest.front());
  if (lead >= 0x80) {
    if (rest.starts_with("€")) return 3;
    const bool letter = lead >= 0xC3 && lead <= 0xD4 && rest.size() > 1 && utf8::IsContinuation(rest[1]);
    return letter || rest.starts_with("£") || rest.starts_with("§") ? 2 : 0;
  }
  if (lead <= ' ' || IsOneOf(rest.front(), "\"'`\\") || IsOneOf(rest.front(), stops) ||
      rest.starts_with("</"))
    return 0;
  static const LazyRE2 entity = {R"(&(?:quot|[lr][ds]quo|[lg]t|nbsp);)", kBytes};
  if (rest.front() == '&' && StartsWith(rest, entity)) return 0;
  return !IsOneOf(rest.front(), ";,") || ContinuesValue(rest) ? 1 : 0;
}

std::string_view WithoutPunctuation(std::string_view value) {
  while (!value.empty()) {
    const bool unopened = (value.back() == ']' && !IsOneOf('[', value)) || value.back() == '>';
    if (value.ends_with("**") && !value.ends_with("***")) {
      value.remove_suffix(2);
    } else if (unopened || IsOneOf(value.back(), ".:)}?")) {
      value.remove_suffix(1);
    } else {
      break;
    }
  }
  return value;
}

}  // namespace

Value ReadValue(std::string_view text, std::string_view stops) {
  size_t limit = std::min(text.size(), kLongestValue);
  while (limit < text.size() && limit < kLongestValue + 3 && utf8::IsContinuation(text[limit])) ++limit;
  const bool cut = limit < text.size();
  text = text.substr(0, limit);
  if (const std::optional<Value> quoted = ReadQuoted(text)) return *quoted;
  // The app passwords of Google and others are shown as four groups of four letters.
  static const LazyRE2 groups = {R"([a-z]{4}(?: [a-z]{4}){3}(?:$|[\r\n]))", kBytes};
  constexpr size_t kGroupsLength = 19;
  if (text.size() >= kGroupsLength && text[4] == ' ' && StartsWith(text, groups) &&
      IsPassphrase(text.substr(0, kGroupsLength)))
    return {.text = text.substr(0, kGroupsLength), .quoted = true};
  size_t end = 0;
  while (end < text.size()) {
    const size_t length = BareCharacter(text.substr(end), stops);
    if (length == 0) break;
    end += length;
  }
  if (cut && end == text.size()) return {.text = text};
  return {.text = WithoutPunctuation(text.substr(0, end)),
          .ends_line = end == text.size() || IsOneOf(text[end], "\r\n")};
}

bool CouldBeSecret(const Value& value) {
  constexpr size_t kShortest = 4;
  // In `"password: " + p + "\n"` the quotes are around what is not a string.
  static const LazyRE2 between_strings = {R"([ ,);]|\+.*\+$|\.\$)", kBytes};
  return value.text.size() >= kShortest && !StartsWith(value.text, between_strings) &&
         !IsPlaceholder(value.text) && !IsReference(value.text);
}

bool IsPassphrase(std::string_view words) {
  size_t count = 0;
  bool plain = true;
  bool strong = false;
  ForEachPiece(words, " ", [&](std::string_view word) {
    ++count;
    plain = plain && std::ranges::all_of(word, absl::ascii_isalnum) && !absl::ascii_isupper(word.front()) &&
            !IsStopWord(word) && !IsReference(word) && !IsPlaceholder(word);
    strong = strong || LooksLikeStrongPassword(word);
  });
  return strong || (plain && count >= 3 && !IsLabel(words));
}

bool IsQuantity(std::string_view value, std::string_view rest) {
  static const LazyRE2 number = {R"([<>=~]*\d[\d,.]*(?:\+|-\d+)?)", kBytes};
  static const LazyRE2 unit = {
      R"((?i) ?(?:char|digit|letter|symbol|byte|bit|word|sec|min|hour|day|week|month|year|time|iteration|)"
      R"('s|round|or |to \d|zeichen|stellen|caract|caratt|teken|znak|символ|знак|文字|桁|位|个))",
      kBytes};
  return FullMatch(value, number) && StartsWith(rest, unit);
}

}  // namespace remora::text
