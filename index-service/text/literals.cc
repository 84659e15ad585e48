#include "index-service/text/literals.h"

#include <absl/container/flat_hash_set.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "common/utf8.h"
#include "index-service/text/patterns.h"
#include "index-service/text/tokens.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

// Whether a word runs across `position`.
bool InsideWord(std::string_view text, size_t position) {
  return IsAlphanumeric(ClassBefore(text, position)) && IsAlphanumeric(ClassAt(text, position));
}

// `token` is a view into `text`.
std::string_view TextBefore(const Token& token, std::string_view text) {
  return text.substr(0, static_cast<size_t>(token.text.data() - text.data()));
}

std::vector<std::string> QuotedPhrases(std::string_view query) {
  // A single quote counts only at the edge of a word, since elsewhere it is an apostrophe.
  static const LazyRE2 quoted = {R"re("([^"]+)"|`([^`]+)`|“([^”]+)”|「([^」]+)」|«([^»]+)»|\B'([^']+)'\B)re"};
  std::vector<std::string> phrases;
  re2::StringPiece rest(query.data(), query.size());
  std::array<std::string, 6> groups;
  auto& [plain, code, curly, corner, angle, single] = groups;
  while (RE2::FindAndConsume(&rest, *quoted, &plain, &code, &curly, &corner, &angle, &single)) {
    for (const std::string& group : groups) {
      if (const std::string_view phrase = Bare(group); !phrase.empty()) phrases.emplace_back(phrase);
    }
  }
  return phrases;
}

}  // namespace

bool IsIdentifier(std::string_view token) {
  static const LazyRE2 prose = {
      R"(\pL+-\pL+|\d{1,4}|\d{1,2}(?:st|nd|rd|th|am|pm)|\d+s|\pL(?:\.\pL)+|\d\d?:\d\d|and/or)"};
  if (FullMatch(token, prose)) return false;
  for (size_t position = 0; position < token.size();) {
    if (!IsLetter(Classify(utf8::Next(token, position)))) return utf8::Length(token) >= 3;
  }
  return WordParts(token).size() > 1;
}

std::vector<std::string> Literals(std::string_view query) {
  const std::string normalized = Normalize(query);
  std::vector<std::string> literals = QuotedPhrases(normalized);
  for (const Token& token : Tokens(normalized)) {
    if (token.unspaced) continue;
    const std::string_view before = TextBefore(token, normalized);
    if (before.ends_with("--") && !IsAlphanumeric(ClassBefore(before, before.size() - 2))) {
      literals.push_back("--" + std::string(token.text));
    } else if (IsIdentifier(token.text)) {
      literals.emplace_back(token.text);
    }
  }
  absl::flat_hash_set<std::string> seen;
  std::erase_if(literals, [&](const std::string& literal) { return !seen.insert(Fold(literal)).second; });
  return literals;
}

std::vector<std::string> Names(std::string_view query) {
  const std::string normalized = Normalize(query);
  std::vector<std::string> names;
  for (const Token& token : Tokens(normalized)) {
    if (ClassAt(token.text, 0) != CharClass::kUpper) continue;
    const std::string_view before = TextBefore(token, normalized);
    const size_t last = before.find_last_not_of(' ');
    if (last != std::string_view::npos &&
        std::string_view(".!?\n").find(before[last]) == std::string_view::npos) {
      names.emplace_back(token.text);
    }
  }
  return names;
}

std::string_view Bare(std::string_view query) {
  static constexpr std::array<std::string_view, 8> kStops = {".", "?", "!", ":", ",", "。", "？", "！"};
  query = utf8::Trim(query);
  std::string_view bare = query;
  while (true) {
    const auto* stop = std::ranges::find_if(kStops, [&](std::string_view s) { return bare.ends_with(s); });
    if (stop == kStops.end()) break;
    bare.remove_suffix(stop->size());
  }
  bare = utf8::Trim(bare);
  return bare.empty() ? query : bare;
}

bool Contains(std::string_view text, std::string_view fragment, Anchor anchor) {
  if (fragment.empty()) return false;
  for (size_t at = text.find(fragment); at != std::string_view::npos; at = text.find(fragment, at + 1)) {
    if (anchor != Anchor::kAnywhere && InsideWord(text, at)) continue;
    if (anchor == Anchor::kWholeWord && InsideWord(text, at + fragment.size())) continue;
    return true;
  }
  return false;
}

}  // namespace remora::text
