#include "index-service/memory/briefing/period_answer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/briefing/safe_text.h"
#include "index-service/memory/changes/wrong_episodes.h"
#include "index-service/memory/history/list.h"

namespace remora::briefing {
namespace {

constexpr size_t kPeriodConversations = 8;
constexpr size_t kPeriodChars = 2400;
constexpr size_t kMostCharsOfOne = 800;
// A line that is cut shorter says nothing.
constexpr size_t kLeastCharsOfLine = 70;

int ImportanceOf(const memory::DigestLine& line) {
  using Line = memory::DigestLine;
  if (line.label.empty() || line.label == Line::kRequest || line.label == Line::kScript) return 3;
  if (line.label == Line::kOutcome || line.label == Line::kMainRequest || line.label == Line::kLastRequest)
    return 2;
  return line.label == Line::kFiles || line.label == Line::kAlsoAsked ? 0 : 1;
}

}  // namespace

absl::StatusOr<std::vector<memory::DigestLine>> SafeLines(memory::Core& core, storage::Connection& snapshot,
                                                          const storage::Episode& episode) {
  ASSIGN_OR_RETURN(const std::string summary, memory::SummaryWithoutWrong(snapshot, episode));
  std::vector<memory::DigestLine> lines =
      episode.is_digest() ? memory::ReadDigest(summary) : std::vector<memory::DigestLine>{{.text = summary}};
  for (memory::DigestLine& line : lines) {
    ASSIGN_OR_RETURN(line.text, SafeText(core, snapshot, episode, line.text));
  }
  std::erase_if(lines, [](const memory::DigestLine& line) { return line.text.empty(); });
  return lines;
}

std::string InOneLine(const std::vector<memory::DigestLine>& lines, size_t characters) {
  std::vector<const memory::DigestLine*> kept;
  kept.reserve(lines.size());
  for (const memory::DigestLine& line : lines) kept.push_back(&line);
  std::ranges::stable_sort(kept, std::greater(), [](const auto* line) { return ImportanceOf(*line); });
  const auto size_at = [&](size_t longest) {
    size_t size = 0;
    for (const auto* line : kept)
      size += line->label.size() + 5 + std::min(utf8::Length(line->text), longest);
    return size;
  };
  while (kept.size() > 1 && size_at(kLeastCharsOfLine) > characters) kept.pop_back();
  size_t longest = characters;
  while (longest > 1 && size_at(longest) > characters) longest = longest * 9 / 10;
  std::ranges::sort(kept);
  std::string text;
  for (const auto* line : kept) {
    text += fmt::format("{}{}{}{}", text.empty() ? "" : " | ", line->label, line->label.empty() ? "" : ": ",
                        memory::OneLine(line->text, longest));
  }
  return text;
}

absl::StatusOr<std::optional<Block>> AnswerAboutPeriod(memory::Core& core, const Audience& audience,
                                                       const Context& context, std::string_view prompt) {
  const std::optional<history::AskedPeriod> asked =
      history::PeriodAskedFor(prompt, audience.zone.OnWall(core.now()));
  if (!asked || !asked->is_question) return std::nullopt;
  const history::ListQuery query{.agent = audience.agent,
                                 .project = audience.project,
                                 .period = history::IntervalOf(*asked, audience.zone),
                                 .with_written = true,
                                 .limit = kPeriodConversations};
  List list(context);
  bool has_more = false;
  std::vector<std::string> given_before;
  RETURN_IF_ERROR(core.Read([&](storage::Connection& snapshot) -> absl::Status {
    ASSIGN_OR_RETURN(const history::Listing listing, history::List(snapshot, query));
    has_more = !listing.next_cursor.empty();
    for (const history::Listed& listed : listing.conversations) {
      const storage::Episode& digest = listed.digest;
      const bool is_own = digest.is_digest() && digest.conversation == audience.conversation;
      if (is_own || memory::IsSmallTalk(digest) || memory::IsScriptedRun(digest)) continue;
      if (list.Has(digest.ref())) given_before.push_back(digest.ref().ToString());
      ASSIGN_OR_RETURN(const std::vector<memory::DigestLine> lines, SafeLines(core, snapshot, digest));
      if (lines.empty()) continue;
      const size_t characters = std::min(kPeriodChars / listing.conversations.size(), kMostCharsOfOne);
      list.Add(digest.ref(), ItemLine(InOneLine(lines, characters), SIZE_MAX,
                                      digest.is_digest() ? "in " + digest.host : "the agent's summary",
                                      digest.ref(), audience.zone.OnWall(digest.time(), digest.timestamp())));
    }
    return absl::OkStatus();
  }));
  std::string closing;
  const std::string days = history::DaysInWords(query.period, audience.zone);
  if (!given_before.empty())
    closing = fmt::format("Held {}, and given earlier: {}.\n", days, fmt::join(given_before, ", "));
  if (has_more) closing += "There were more, which Remora's recall lists for that period.\n";
  return std::optional(std::move(list).Under(fmt::format("Conversations {}:", days), closing));
}

}  // namespace remora::briefing
