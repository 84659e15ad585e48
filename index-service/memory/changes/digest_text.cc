#include "index-service/memory/changes/digest_text.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "index-service/memory/core/previews.h"
#include "index-service/text/own_words.h"
#include "index-service/text/small_talk.h"

namespace remora::memory {
namespace {

using Line = DigestLine;

constexpr size_t kRequestChars = 240;
constexpr size_t kOtherRequestChars = 100;
constexpr size_t kOutcomeChars = 280;
constexpr size_t kOtherRequestsShown = 3;
constexpr size_t kCommitsShown = 3;
constexpr size_t kFilesShown = 5;
constexpr size_t kToDosShown = 10;
constexpr size_t kTellingBytes = 24;

constexpr std::array kQuoting = {Line::kScript,      Line::kRequest, Line::kAlsoAsked,  Line::kMainRequest,
                                 Line::kLastRequest, Line::kOutcome, Line::kLastOutcome};
constexpr std::array kOfWork = {Line::kBranch, Line::kCommit, Line::kFiles, Line::kToDo, Line::kFailing};

std::string Written(std::span<const Line> lines) {
  return absl::StrJoin(lines, "\n", [](std::string* out, const Line& line) {
    out->append(line.label).append(line.label.empty() ? "" : ": ").append(line.text);
  });
}

void AddLine(std::string_view label, std::string_view text, size_t characters, std::vector<Line>& lines) {
  if (!text.empty()) lines.push_back({label, OneLine(text, characters)});
}

std::vector<const Task*> TasksWorthTelling(const Course& course) {
  std::vector<const Task*> tasks;
  for (const Task& task : course.tasks) {
    if (task.is_substantial || (task.request.empty() && !task.result.empty()) || course.tasks.size() == 1)
      tasks.push_back(&task);
  }
  return tasks;
}

void AddTasks(const Course& course, std::vector<Line>& lines) {
  const std::vector<const Task*> tasks = TasksWorthTelling(course);
  if (tasks.empty()) return;
  std::vector<const Task*> by_work(tasks.rbegin(), tasks.rend());
  std::ranges::stable_sort(by_work, std::greater(),
                           [](const Task* task) { return task->result.empty() ? 0 : task->work; });
  const Task* const main = by_work.front();
  std::erase_if(by_work, [&](const Task* task) {
    return task == main || task == tasks.front() || task == tasks.back();
  });
  by_work.resize(std::min(by_work.size(), kOtherRequestsShown));
  if (!course.is_scripted) AddLine(Line::kRequest, tasks.front()->request, kRequestChars, lines);
  for (const Task* task : tasks) {
    if (std::ranges::count(by_work, task) > 0)
      AddLine(Line::kAlsoAsked, task->request, kOtherRequestChars, lines);
    if ((task == tasks.back() || task == main) && task->request != tasks.front()->request)
      AddLine(task == tasks.back() ? Line::kLastRequest : Line::kMainRequest, task->request, kRequestChars,
              lines);
    if (task == main || task == tasks.back())
      AddLine(task == main ? Line::kOutcome : Line::kLastOutcome, task->result, kOutcomeChars, lines);
  }
}

void AddWork(const work::Progress& progress, std::span<const std::string> files, std::vector<Line>& lines) {
  const std::span<const std::string> commits = progress.commits();
  for (const std::string& commit : commits.last(std::min(commits.size(), kCommitsShown)))
    lines.push_back({Line::kCommit, commit});
  if (!files.empty()) {
    const size_t shown = std::min(files.size(), kFilesShown);
    lines.push_back({Line::kFiles, absl::StrJoin(files.last(shown), ", ")});
    if (shown < files.size()) lines.back().text += fmt::format(" and {} more", files.size() - shown);
  }
  for (const std::string& item : progress.to_dos() | std::views::take(kToDosShown))
    lines.push_back({Line::kToDo, item});
  if (const std::optional<work::Step> failing = progress.Failing(); failing && !failing->lines.empty())
    lines.push_back({Line::kFailing, failing->text});
}

// `quote` is the start of a turn. A turn takes all of it, and a candidate its own sentence.
void CutFromQuote(const storage::Memory& row, std::string& quote) {
  constexpr std::string_view kEllipsis = "…";
  const bool is_cut = quote.ends_with(kEllipsis);
  const std::string_view shown =
      std::string_view(quote).substr(0, quote.size() - (is_cut ? kEllipsis.size() : 0));
  const std::string said = OneLine(
      row.voice == storage::Voice::kPasted ? text::OwnWords(row.content) : row.content, kOutcomeChars);
  if (row.traits.tier == Tier::kTurn) {
    if (is_cut ? said.starts_with(shown) : said == shown) quote.clear();
    return;
  }
  const size_t start = shown.find(utf8::Prefix(said, kTellingBytes));
  if (start != std::string_view::npos &&
      (shown.substr(start).starts_with(said) || (is_cut && said.starts_with(shown.substr(start)))))
    quote.erase(start, said.size());
}

}  // namespace

std::string OneLine(std::string_view text, size_t characters) {
  const std::vector<std::string> words = absl::StrSplit(std::string(utf8::Prefix(text, 4 * characters)),
                                                        absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  return Glimpse(absl::StrJoin(words, " "), characters);
}

std::vector<Line> ReadDigest(std::string_view summary) {
  std::vector<Line> lines;
  for (const absl::string_view piece :
       absl::StrSplit(absl::string_view(summary.data(), summary.size()), '\n', absl::SkipWhitespace())) {
    Line& line = lines.emplace_back(Line{.text = std::string(piece)});
    const std::string start = line.text.substr(0, line.text.find(": "));
    for (const std::span<const std::string_view> labels :
         {std::span<const std::string_view>(kQuoting), {kOfWork}}) {
      if (const auto label = std::ranges::find(labels, start); label != labels.end()) line.label = *label;
    }
    if (!line.label.empty()) line.text.erase(0, start.size() + 2);
  }
  return lines;
}

std::string BranchOf(const storage::Episode& digest) {
  for (Line& line : ReadDigest(digest.summary)) {
    if (line.label == Line::kBranch && Written({&line, 1}) != digest.title) return std::move(line.text);
  }
  return "";
}

std::string WriteDigest(const std::string& title, const Course& course, const std::string& branch,
                        std::span<const std::string> files) {
  std::vector<Line> lines;
  if (course.is_scripted) {
    const auto first =
        std::ranges::find_if(course.tasks, [](const Task& task) { return !task.request.empty(); });
    lines.push_back(
        {Line::kScript, first == course.tasks.end() ? "" : OneLine(first->request, kRequestChars)});
  }
  if (!title.empty()) lines.push_back({.text = title});
  AddTasks(course, lines);
  if (lines.empty() && files.empty()) lines.push_back({.text = "Pasted text"});
  if (!branch.empty()) lines.push_back({Line::kBranch, branch});
  AddWork(course.progress, files, lines);
  return Written(lines);
}

std::string DigestWithout(const storage::Episode& digest, std::span<const storage::Memory> rows) {
  std::vector<Line> lines = ReadDigest(digest.summary);
  for (Line& line : lines) {
    const bool quotes = std::ranges::count(kQuoting, line.label) > 0;
    for (const storage::Memory& row : rows) {
      if (quotes) CutFromQuote(row, line.text);
      if (!quotes && !line.label.empty() && storage::IsWork(row.voice) &&
          row.content.find(": " + line.text) != std::string::npos)
        line.text.clear();
    }
    line.text = std::string(utf8::Trim(line.text));
  }
  std::erase_if(lines, [](const Line& line) { return line.text.empty(); });
  return Written(lines);
}

bool IsSmallTalk(const storage::Episode& episode) {
  constexpr size_t kShortestRequest = 12;
  constexpr size_t kShortestReport = 100;
  if (!episode.is_digest() || !episode.keywords.empty()) return false;
  const std::vector<Line> lines = ReadDigest(episode.summary);
  return std::ranges::count(lines, Line::kRequest, &Line::label) > 0 &&
         std::ranges::all_of(lines, [](const Line& line) {
           if (line.label == Line::kRequest)
             return line.text.size() < kShortestRequest || text::IsRoutine(line.text);
           return line.label.empty() || line.label == Line::kBranch ||
                  (line.label == Line::kOutcome && line.text.size() < kShortestReport);
         });
}

bool IsScriptedRun(const storage::Episode& episode) {
  const std::string opening = fmt::format("{}: ", Line::kScript);
  return episode.is_digest() && episode.summary.starts_with(opening) && !episode.title.starts_with(opening);
}

}  // namespace remora::memory
