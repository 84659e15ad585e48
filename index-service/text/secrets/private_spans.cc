#include "index-service/text/secrets/private_spans.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "index-service/text/secrets/matching.h"

namespace remora::text {
namespace {

constexpr std::string_view kOpenTag = "<private>";
constexpr std::string_view kCloseTag = "</private>";

bool EndsWithTag(std::string_view text, std::string_view tag) {
  return text.size() >= tag.size() &&
         std::ranges::equal(text.substr(text.size() - tag.size()), tag, {}, absl::ascii_tolower);
}

// Whether the tag at `start`, which nothing closes, is spoken of or stands for a value, and so opens nothing.
// A wrong yes stores private text, so it takes a clear sign.
bool OnlyNamesTag(std::string_view text, size_t start) {
  const std::string_view before = Tail(text.substr(0, start), kLongestValue);
  const std::string_view after = text.substr(start + kOpenTag.size());
  const bool type_argument =
      !before.empty() && absl::ascii_isalnum(before.back()) && text.substr(start).starts_with("<Private>");
  if (type_argument || (!before.empty() && IsOneOf(before.back(), "\"'") && after.starts_with(before.back())))
    return true;
  // No text starts so.
  static const LazyRE2 ends_phrase = {
      R"([\])}>]|[,;.?](?:\s|$)| (?:\[-|--[a-z])| (?:tag|element|marker|keyword|placeholder|span)s?\b)",
      kBytes};
  // Perl's markup; a line of a system's log, which masks values so; a synopsis; a question about the tag.
  static const LazyRE2 in_context = {
      R"( [BCI]$|\d:\d\d:\d\d\.\d{3}[^\n]*$|<(?:public|[a-z]+[_-][a-z_-]+)> $|(?i:\busage: [^\n]*)$|)"
      R"((?i:(?:^|[,.?!:] |\n|\b(?:what|why|how|when) )(?:is|does|can|should|will|would) $))",
      kBytes};
  static const LazyRE2 verb = {
      R"((?i)\b(?:(?:show|print|log|display|output)s?|use|write|the (?:tag|word)) $)", kBytes};
  static const LazyRE2 object_ends = {
      R"( (?:instead|rather|in place|around|to (?:mark|hide|keep)|for (?:the|every|all))\b)", kBytes};
  return StartsWith(after, ends_phrase) || (after.starts_with(' ') && PartialMatch(before, in_context)) ||
         (StartsWith(after, object_ends) && PartialMatch(before, verb));
}

}  // namespace

// Tags are looked for in what has been kept, so that removing one span cannot put a new tag together.
bool RemovePrivateSpans(std::string& text, SecretCounts& counts, KnownSecrets* learnt) {
  static const LazyRE2 opens = {"(?i)<private>", kBytes};
  if (!PartialMatch(text, opens)) return false;
  std::string kept;
  std::vector<size_t> open;     // Where the tags that are not yet closed start in `kept`.
  std::vector<size_t> removed;  // Where spans were, but for those within another.
  for (size_t i = 0; i < text.size(); ++i) {
    kept += text[i];
    if (text[i] != '>') continue;
    if (EndsWithTag(kept, kOpenTag)) {
      const size_t start = kept.size() - kOpenTag.size();
      if (start == 0 || kept[start - 1] != '`' || text[i + 1] != '`') open.push_back(start);
    } else if (!open.empty() && EndsWithTag(kept, kCloseTag)) {
      const size_t start = open.back();
      open.pop_back();
      kept.resize(kept.size() - kCloseTag.size());
      if (learnt != nullptr) learnt->AddPrivate(std::string_view(kept).substr(start + kOpenTag.size()));
      kept.resize(start);
      while (!removed.empty() && removed.back() > start) removed.pop_back();
      removed.push_back(start);
    }
  }
  const auto unclosed = std::ranges::find_if(open, [&](size_t start) { return !OnlyNamesTag(kept, start); });
  if (unclosed != open.end()) {
    while (!removed.empty() && removed.back() > *unclosed) removed.pop_back();
    kept.resize(*unclosed);
    kept += kRedacted;
    ++counts[std::string(kUnclosedPrivate)];
  }
  if (!removed.empty()) counts["private"] += std::ssize(removed);
  text = std::move(kept);
  return unclosed != open.end() || !removed.empty();
}

}  // namespace remora::text
