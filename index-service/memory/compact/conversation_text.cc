#include "index-service/memory/compact/conversation_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/briefing/period_answer.h"
#include "index-service/memory/briefing/safe_text.h"
#include "index-service/memory/compact/page.h"
#include "index-service/memory/core/previews.h"
#include "index-service/memory/core/sources.h"
#include "index-service/memory/history/read.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/retired_captures.h"
#include "index-service/text/small_talk.h"

namespace remora::compact {
namespace {

constexpr int64_t kTokensOfLastLine = 45;
constexpr int64_t kFewestTokensOfRow = 60;
constexpr size_t kHeadingNameChars = 60;

// `opening` and as much of `text` as `tokens` allow, in a line.
std::string CutToFit(std::string_view opening, std::string_view text, int64_t tokens) {
  std::string line;
  for (int64_t characters = 4 * tokens; characters > 0; characters = characters * 7 / 8) {
    line =
        fmt::format("{}{}\n", opening, Quoted(memory::Glimpse(text, static_cast<size_t>(characters)), false));
    if (TokensOf(line) <= tokens) return line;
  }
  return "";
}

// Cut if it would take more than `tokens`.
std::string RowLine(const storage::Memory& row, bool is_outdated, int64_t tokens, bool& is_cut) {
  const std::string opening =
      fmt::format("- {} ({}{}", row.ref().ToString(), SpeakerOf(row.voice), is_outdated ? ", outdated" : "");
  std::string line = fmt::format("{}): {}\n", opening, Quoted(row.content, false));
  is_cut = TokensOf(line) > tokens;
  return is_cut ? CutToFit(opening + ", cut): ", row.content, tokens) : line;
}

std::string HeadingOf(const storage::Episode& digest, const ClientZone& zone, int64_t tokens) {
  const std::string first = FormatDay(zone.OnWall(digest.time()));
  const std::string last =
      FormatDay(zone.OnWall(ParseTimestamp(digest.end_time.value_or("")).value_or(digest.time())));
  std::string about = first == last ? first : fmt::format("{} to {}", first, last);
  if (!digest.host.empty()) about += ", " + memory::Glimpse(digest.host, kHeadingNameChars);
  if (!digest.project.empty()) about += ", in " + memory::Glimpse(digest.project, kHeadingNameChars);
  return CutToFit(
      digest.id == 0 ? "Conversation, " : fmt::format("Conversation {}, ", digest.ref().ToString()),
      briefing::Inert(about), tokens);
}

// The lines that fit. With `only_state`, not those that quote turns, which the reader is about to see.
absl::StatusOr<std::string> DigestText(memory::Core& core, storage::Connection& snapshot,
                                       const storage::Episode& digest, bool only_state, int64_t tokens) {
  using Line = memory::DigestLine;
  std::string text;
  if (digest.id == 0) return text;
  ASSIGN_OR_RETURN(const std::vector<Line> lines, briefing::SafeLines(core, snapshot, digest));
  for (const Line& line : lines) {
    const bool is_state = line.label.empty() || line.label == Line::kBranch || line.label == Line::kCommit ||
                          line.label == Line::kFiles || line.label == Line::kToDo ||
                          line.label == Line::kFailing;
    const std::string written =
        fmt::format("{}: {}\n", line.label.empty() ? "Title" : line.label, briefing::Inert(line.text));
    if ((is_state || !only_state) && TokensOf(text) + TokensOf(written) <= tokens) text += written;
  }
  return text;
}

// Until `visit` returns false, or fails.
absl::Status WalkRows(storage::Connection& snapshot, const storage::RecordFilter& rows,
                      absl::FunctionRef<absl::StatusOr<bool>(storage::Memory&)> visit) {
  absl::StatusOr<bool> goes_on = true;
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(rows, [&](storage::Memory& row) {
    goes_on = visit(row);
    return goes_on.value_or(false);
  }));
  return goes_on.status();
}

absl::StatusOr<std::string> PageOfRows(memory::Core& core, storage::Connection& snapshot,
                                       const storage::RecordFilter& rows, int64_t tokens,
                                       const ClientZone& zone, std::string day) {
  std::string text;
  std::string last_line = "End of the conversation.";
  int64_t left = tokens - kTokensOfLastLine;
  bool has_cut = false;
  RETURN_IF_ERROR(WalkRows(snapshot, rows, [&](const storage::Memory& row) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const bool is_outdated, history::IsOutdated(core, snapshot, row));
    const std::string said_on = FormatDay(zone.OnWall(row.created));
    const std::string date_line =
        std::exchange(day, said_on) == said_on ? "" : fmt::format("On {}:\n", said_on);
    left -= TokensOf(date_line);
    // A paste or a list of commands is seldom what the reader is after.
    const bool is_talk = row.voice == storage::Voice::kTyped || row.voice == storage::Voice::kAgent;
    int64_t most = is_talk ? tokens : std::max(tokens / 10, kFewestTokensOfRow);
    if (text.empty()) most = std::min(most, left);
    bool is_cut = false;
    const std::string line = RowLine(row, is_outdated, most, is_cut);
    if (TokensOf(line) > left) {
      last_line = fmt::format("It goes on: read_conversation with ref {}.", row.ref().ToString());
      return false;
    }
    has_cut = has_cut || is_cut;
    left -= TokensOf(line);
    text += date_line + line;
    return true;
  }));
  return text + (has_cut ? "get_contents gives the rest of cut rows. " : "") + last_line;
}

}  // namespace

absl::StatusOr<std::string> QuoteConversation(memory::Core& core, const std::string& agent,
                                              const std::string& name, int64_t max_tokens,
                                              const ClientZone& zone) {
  return core.Read([&](storage::Connection& snapshot) -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const history::Named named, history::Find(snapshot, agent, name));
    std::string text = HeadingOf(named.digest, zone, max_tokens / 4);
    if (!named.before) {
      ASSIGN_OR_RETURN(const std::string digest,
                       DigestText(core, snapshot, named.digest, true, max_tokens / 5));
      text += digest;
    }
    storage::RecordFilter rows = memory::RowsOf(agent, named.digest.conversation);
    rows.newer_than = named.before;
    ASSIGN_OR_RETURN(const std::string page, PageOfRows(core, snapshot, rows, max_tokens - TokensOf(text),
                                                        zone, FormatDay(zone.OnWall(named.digest.time()))));
    return text + page;
  });
}

absl::StatusOr<std::string> HandOver(memory::Core& core, const std::string& agent, const std::string& name,
                                     int64_t max_tokens, const ClientZone& zone) {
  return core.Read([&](storage::Connection& snapshot) -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const history::Named named, history::Find(snapshot, agent, name));
    ASSIGN_OR_RETURN(const std::string digest,
                     DigestText(core, snapshot, named.digest, false, max_tokens / 2));
    const std::string head = HeadingOf(named.digest, zone, max_tokens / 4) + digest + "Its last exchanges:\n";
    int64_t left = max_tokens - TokensOf(head);
    storage::RecordFilter rows = memory::RowsOf(agent, named.digest.conversation);
    rows.order = storage::RecordFilter::Order::kNewestFirst;
    rows.project = named.digest.project;
    std::string ending;
    RETURN_IF_ERROR(WalkRows(snapshot, rows, [&](storage::Memory& row) -> absl::StatusOr<bool> {
      ASSIGN_OR_RETURN(const bool is_wrong, storage::RepeatsRetiredTurn(snapshot, row));
      if (is_wrong || row.traits.validity.retired || row.voice == storage::Voice::kFix ||
          (row.voice == storage::Voice::kAgent && text::IsNarration(row.content)))
        return true;
      ASSIGN_OR_RETURN(row.content, briefing::SafeText(core, snapshot, row, row.content));
      if (row.content.empty()) return true;
      bool is_cut = false;
      const int64_t most = max_tokens / (storage::IsWork(row.voice) ? 16 : 6);
      const std::string line = RowLine(row, false, std::max(most, kFewestTokensOfRow), is_cut);
      left -= TokensOf(line);
      if (left >= 0) ending.insert(0, line);
      return left > 0;
    }));
    return std::string(utf8::Trim(head + ending));
  });
}

}  // namespace remora::compact
