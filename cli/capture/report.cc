#include "cli/capture/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

struct Reason {
  std::string_view key;
  std::string_view words;
};

Reason ReasonFor(Skip skip) {
  switch (skip) {
    case Skip::kNotConversation:
      return {"not_conversation", "tool calls, reasoning and bookkeeping"};
    case Skip::kInjected:
      return {"injected", "written by the editor or a hook"};
    case Skip::kSubagent:
      return {"subagent", "from subagents"};
    case Skip::kUndone:
      return {"undone", "undone, replaced or on another branch"};
    case Skip::kRepeated:
      return {"boilerplate", "long and stored already, or Remora's own text"};
    case Skip::kForgotten:
      return {"forgotten", "erased or undone before"};
    case Skip::kInactive:
      return {"inactive", "rejected or retired at the source"};
    case Skip::kExcluded:
      return {"excluded", "excluded by CAPTURE_EXCLUDE"};
    case Skip::kTooLong:
      return {"too_long", "too long"};
    case Skip::kUnknown:
      return {"unknown", "of an unknown kind"};
    case Skip::kBroken:
      return {"broken", "not valid JSON"};
    case Skip::kUnfinished:
      return {"unfinished", "unfinished, and left for the next import"};
  }
  return {};
}

client::Json ToJson(const Report& report) {
  client::Json skipped = client::Json::object();
  for (const auto& [skip, count] : report.skipped) {
    if (count > 0) skipped[std::string(ReasonFor(skip).key)] = count;
  }
  return {{"ok", true},
          {"dry_run", report.dry_run},
          {"files_read", report.files_read},
          {"files_unchanged", report.files_unchanged},
          {"conversations", report.conversations},
          {"imported_turns", report.turns.added},
          {"known_turns", report.turns.known},
          {"candidates", report.candidates},
          {"imported_memories", report.memories.added},
          {"known_memories", report.memories.known},
          {"superseded_memories", report.superseded},
          {"retired_memories", report.retired},
          {"removed_memories", report.removed},
          {"imported_commits", report.commits.added},
          {"known_commits", report.commits.known},
          {"commits_without_reason", report.commits_without_reason},
          {"followed", utf8::Repair(report.followed)},
          {"stopped", utf8::Repair(report.stopped)},
          {"notes", report.notes},
          {"relations", report.relations},
          {"imported_personas", report.personas.added},
          {"known_personas", report.personas.known},
          {"projects", report.projects},
          {"redacted", report.redacted},
          {"skipped", skipped},
          {"errors", report.problems}};
}

void PrintLines(std::string_view label, const std::vector<std::string>& lines) {
  for (const std::string& line : lines)
    fmt::print("{:<13} {}\n", std::exchange(label, ""), Printable(line, "  "));
}

void PrintCounts(std::string_view label, const Report::Counts& counts) {
  if (counts.added + counts.known > 0)
    PrintLines(label, {fmt::format("{} new, {} known", counts.added, counts.known)});
}

void PrintText(const Report& report) {
  constexpr size_t kMostProjects = 8;
  if (report.dry_run) fmt::print("A dry run: nothing was changed.\n");
  if (report.files_read + report.files_unchanged > 0)
    PrintLines("Files", {fmt::format("{} read, {} unchanged", report.files_read, report.files_unchanged)});
  if (report.conversations > 0) PrintLines("Conversations", {std::to_string(report.conversations)});
  PrintCounts("Turns", report.turns);
  if (report.candidates > 0) PrintLines("Candidates", {std::to_string(report.candidates)});
  PrintCounts("Memories", report.memories);
  if (report.superseded + report.retired > 0)
    PrintLines("Changed", {fmt::format("{} superseded, {} retired", report.superseded, report.retired)});
  if (report.removed > 0) PrintLines("Removed", {Count(report.removed, "memory", "memories")});
  if (report.commits.added + report.commits.known + report.commits_without_reason > 0) {
    PrintLines("Commits", {fmt::format("{} new, {} known, {} that give no reason", report.commits.added,
                                       report.commits.known, report.commits_without_reason)});
  }
  if (report.relations > 0) PrintLines("Relations", {std::to_string(report.relations)});
  PrintCounts("Personas", report.personas);

  std::vector<std::string> lines;
  lines.reserve(report.projects.size());
  for (const std::string& project : report.projects) lines.push_back(project.empty() ? "(global)" : project);
  if (lines.size() > kMostProjects) {
    lines[kMostProjects - 1] = fmt::format("and {} more", lines.size() - kMostProjects + 1);
    lines.resize(kMostProjects);
  }
  PrintLines("Projects", std::exchange(lines, {}));
  for (const auto& [kind, count] : report.redacted)
    lines.push_back(fmt::format("{} removed: {}", count, kind));
  PrintLines("Secrets", std::exchange(lines, {}));
  for (const auto& [skip, count] : report.skipped) {
    if (count > 0) lines.push_back(fmt::format("{} {}", count, ReasonFor(skip).words));
  }
  PrintLines("Skipped", lines);
  PrintLines("Problems", report.problems);
  PrintLines("Notes", report.notes);
  if (!report.stopped.empty()) {
    if (!report.dry_run) fmt::print("{} is no longer followed.\n", PrintableLine(report.stopped));
    return;
  }
  if (report.turns.added + report.memories.added + report.commits.added + report.retired + report.relations +
          report.personas.added ==
      0)
    fmt::print("Nothing new was found.\n");
  if (!report.followed.empty()) {
    fmt::print("{} is followed from now on. Add --stop to end that, or --undo to remove its memories too.\n",
               PrintableLine(report.followed));
  }
}

}  // namespace

void Report::AddProblems(const std::vector<absl::Status>& statuses) {
  for (const absl::Status& status : statuses) problems.emplace_back(Message(status));
}

void PrintReport(const Context& context, const Report& report) {
  Print(context, ToJson(report), [&report] { PrintText(report); });
}

}  // namespace remora::cli::capture
