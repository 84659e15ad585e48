#include "index-service/memory/compact/page.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/utf8.h"
#include "index-service/memory/briefing/block.h"
#include "index-service/text/token_estimate.h"

namespace remora::compact {
namespace {

std::string LineOf(const Entry& entry, std::string_view text, bool cut) {
  const std::string& when = entry.row.traits.when;
  return fmt::format("{}- {} ({}{}): {}{}\n", entry.captured() ? "  " : "", entry.ref.ToString(),
                     absl::StrJoin(entry.marks, ", "), cut ? ", cut" : "", Quoted(text, cut),
                     when.empty() ? "" : "\n    when: " + briefing::Inert(when));
}

}  // namespace

std::string Quoted(std::string_view text, bool cut) {
  if (cut) return briefing::Inert(text);
  constexpr const char* kBar = "\n    | ";
  return absl::StrReplaceAll(briefing::Inert(text, briefing::Lines::kKept),
                             {{"\n\n", kBar}, {"\n", kBar}, {"\u2028", kBar}, {"\u2029", kBar}});
}

int64_t TokensOf(std::string_view text) {
  return std::max(text::TypicalTokens(text), static_cast<int64_t>((utf8::Length(text) + 3) / 4));
}

bool Page::Show(const Entry& entry, std::string_view text) {
  const bool cut = text != entry.row.content;
  Line line{.entry = &entry, .text = LineOf(entry, text, cut), .cut = cut};
  const bool opens = entry.captured() && std::ranges::none_of(lines_, [&](const Line& other) {
                       return other.entry->conversation == entry.conversation;
                     });
  const int64_t cost = TokensOf(line.text) + (opens ? TokensOf(entry.heading + "\n") : 0);
  if (cost > left_) return false;
  left_ -= cost;
  lines_.push_back(std::move(line));
  return true;
}

bool Page::HasCutRows() const { return std::ranges::any_of(lines_, &Line::cut); }

std::string Page::Text() const {
  std::string page;
  std::set<std::string_view> written;
  for (const Line& best : lines_) {
    const Entry& entry = *best.entry;
    if (!entry.captured()) page += best.text;
    if (!entry.captured() || !written.insert(entry.conversation).second) continue;
    std::vector<const Line*> said;
    for (const Line& line : lines_) {
      if (line.entry->conversation == entry.conversation) said.push_back(&line);
    }
    std::ranges::sort(said, {},
                      [](const Line* line) { return std::pair(line->entry->place, line->entry->ref); });
    page += entry.heading + "\n";
    for (const Line* line : said) page += line->text;
  }
  return page;
}

}  // namespace remora::compact
