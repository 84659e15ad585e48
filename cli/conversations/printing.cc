#include "cli/conversations/printing.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "cli/base/terminal.h"
#include "common/local_time.h"
#include "common/utf8.h"

namespace remora::cli::conversations {
namespace {

using client::Json;
using client::Member;

constexpr size_t kDayChars = std::string_view("2026-03-01").size();
constexpr size_t kMinuteChars = std::string_view("2026-03-01 09:00").size();
constexpr size_t kLineChars = 100;
constexpr std::string_view kListIndent = "           ";

std::string LocalMinute(const Json& row, const char* key) {
  return PrintableLine(utf8::Prefix(ShownLocally(row.value(key, "")), kMinuteChars));
}

std::string WithoutDay(const std::string& minute, std::string_view day) {
  return minute.size() == kMinuteChars && day.size() == kDayChars && minute.starts_with(day)
             ? minute.substr(kDayChars + 1)
             : minute;
}

// "2026-03-01 09:00 to 09:40".
std::string TimesOf(const Json& summary) {
  const std::string start = LocalMinute(summary, "start_time");
  const std::string end = LocalMinute(summary, "end_time");
  return start == end ? start : fmt::format("{} to {}", start, WithoutDay(end, start.substr(0, kDayChars)));
}

std::vector<std::string> LinesLabelled(const Json& summary, std::string_view label) {
  std::vector<std::string> texts;
  for (const Json& line : Member(summary, "lines")) {
    if (line.value("label", "") == label) texts.push_back(line.value("text", ""));
  }
  return texts;
}

void PrintListed(const Json& summary, const Json& project) {
  std::vector<std::string> facts = {summary.value("editor", "")};
  if (Member(summary, "project_id") != project) facts.push_back(summary.value("project_id", ""));
  facts.push_back(summary.value("branch", ""));
  if (const auto files = static_cast<int64_t>(Member(summary, "files").size()); files > 0)
    facts.push_back(Count(files, "file", "files"));
  if (const int64_t to_dos = std::ssize(LinesLabelled(summary, "To do")); to_dos > 0)
    facts.push_back(Count(to_dos, "open to-do", "open to-dos"));
  std::erase(facts, "");
  fmt::print("{} {}\n{}{}\n", Styled(Style::kCyan, fmt::format("{:<10}", summary.value("ref", ""))),
             Styled(Style::kFaint,
                    fmt::format("{}  {}", TimesOf(summary), PrintableLine(absl::StrJoin(facts, ", ")))),
             kListIndent, Preview(SubjectOf(summary), kLineChars));
  if (const Json& match = Member(summary, "match"); match.is_object()) {
    fmt::print("{}{}\n", kListIndent,
               Styled(Style::kFaint, fmt::format("{}: {}", match.value("ref", ""),
                                                 Preview(match.value("excerpt", ""), kLineChars))));
  }
}

}  // namespace

std::string SubjectOf(const Json& summary) {
  if (std::string title = summary.value("title", ""); !title.empty()) return title;
  for (const char* label : {"Request", "Script", "Outcome"}) {
    if (const std::vector<std::string> texts = LinesLabelled(summary, label); !texts.empty())
      return texts.front();
  }
  return "(untitled)";
}

std::string NoneFound(const Json& request) {
  const bool is_filtered = !request.value("words", "").empty() || request.contains("since") ||
                           request.contains("until") || request.contains("branch") ||
                           request.contains("cursor");
  const std::string none = is_filtered ? "no conversation matches" : "no conversation has been captured";
  if (request.contains("project_id"))
    return fmt::format("{} in {}; --project '*' looks in all", none, request.value("project_id", ""));
  return is_filtered ? none : none + "; `remora import --history` reads your editors' transcripts";
}

void PrintListing(const Json& request, const Json& listing) {
  const Json& conversations = Member(listing, "conversations");
  if (conversations.empty()) {
    fmt::print("N{}.\n", PrintableLine(NoneFound(request).substr(1)));
    return;
  }
  for (const Json& summary : conversations) PrintListed(summary, Member(request, "project_id"));
  if (listing.contains("next_cursor"))
    fmt::print("There are more: add --cursor {}\n", PrintableLine(listing.value("next_cursor", "")));
}

void PrintSummary(const Json& summary) {
  const auto print = [](std::string_view label, std::string_view text) {
    if (!text.empty())
      fmt::print("{} {}\n", Styled(Style::kFaint, fmt::format("{:<8}", label)), PrintableLine(text));
  };
  fmt::print("{}\n", Styled(Style::kBold, Preview(SubjectOf(summary), kLineChars)));
  print("Ref", summary.value("ref", ""));
  print("Id", summary.value("conversation", ""));
  print("Editor", summary.value("editor", ""));
  print("Project", summary.value("project_id", ""));
  print("Time", TimesOf(summary));
  for (const char* label : {"Branch", "Commit", "Files", "To do", "Failing"}) {
    for (const std::string& text : LinesLabelled(summary, label)) print(label, text);
  }
}

void RowPrinter::Add(const Json& row) {
  const std::string speaker = row.value("speaker", "");
  const bool is_work = speaker == "work" || speaker == "fix";
  const bool is_outdated = row.value("outdated", false);
  if (!row.value("continues", false) || is_outdated) {
    const std::string minute = LocalMinute(row, "time");
    fmt::print(
        "\n{}  {}{}\n",
        Styled(speaker == "agent" || is_work ? Style::kCyan : Style::kGreen,
               speaker == "pasted" ? "user, with pasted text" : PrintableLine(speaker)),
        Styled(Style::kFaint,
               fmt::format("{}  {}", WithoutDay(minute, std::exchange(day_, minute.substr(0, kDayChars))),
                           row.value("ref", ""))),
        is_outdated ? Styled(Style::kYellow, "  [outdated]") : "");
  }
  const std::string text = Printable(row.value("text", ""), "    ");
  fmt::print("    {}\n", is_work ? Styled(Style::kFaint, text) : text);
}

}  // namespace remora::cli::conversations
