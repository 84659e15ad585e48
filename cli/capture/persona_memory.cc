// profiles/NAME/personality.md, lists of entries in blocks/, and a log in events/memory-events.jsonl.
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <iterator>
#include "cli/capture/notes.h"
#include "cli/transcripts/paths.h"
#include "cli/transcripts/records.h"
#include "common/local_time.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kProfiles = "profiles/*/personality.md";
constexpr std::string_view kBlocks = "blocks/**/*.md";
constexpr std::string_view kEvents = "events/memory-events.jsonl";

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(std::string(utf8::Trim(text))); }

// From an event's type or a block's name, such as "active-threads".
std::string KindOf(std::string_view name) {
  for (const char* kind : {"preference", "decision", "thread", "relationship", "rule", "warning"}) {
    if (Lower(name).find(kind) != std::string::npos) return kind;
  }
  return "fact";
}

// Such as 01/02/2026, which is not guessed at.
bool LooksLikeDate(std::string_view text) {
  constexpr int kFewestDigits = 5;
  return std::ranges::count_if(text, absl::ascii_isdigit) >= kFewestDigits && absl::ascii_isdigit(text[0]);
}

// "[2026-03-01] text (confidence: observed)", of which only the text must be there. Returns a date that it
// could not read, and left in the text.
std::string_view ParseEntry(std::string_view entry, Note& note) {
  std::string_view unread;
  if (const size_t end = entry.find(']'); entry.starts_with('[') && end != std::string_view::npos) {
    const std::string_view inside = entry.substr(1, end - 1);
    if (const std::optional<absl::Time> time = ParseLocalTime(inside)) {
      note.time = time;
      entry.remove_prefix(end + 1);
    } else if (LooksLikeDate(inside)) {
      unread = inside;
    }
  }
  constexpr std::string_view kLabel = "(confidence:";
  if (const size_t start = entry.rfind(kLabel);
      start != std::string_view::npos && entry.find(')', start) == entry.size() - 1) {
    const size_t value = start + kLabel.size();
    note.metadata["confidence"] = utf8::Trim(entry.substr(value, entry.size() - 1 - value));
    entry = entry.substr(0, start);
  }
  note.text = utf8::Trim(entry);
  return unread;
}

struct Item {
  int64_t line = 0;
  std::string text;
};

// What follows the bullet and any kind of space; empty if `line`, which is trimmed, starts no item.
std::string_view AfterBullet(std::string_view line) {
  if (!IsOneOf(line.substr(0, 1), {"-", "*", "+"})) return {};
  const std::string_view text = utf8::TrimStart(line.substr(1));
  return text.size() + 1 < line.size() ? text : std::string_view();
}

// The items of a Markdown list, each with its indented lines.
std::vector<Item> ListItems(const std::string& text, Skips& skips) {
  std::vector<Item> items;
  int64_t number = 0;
  bool in_item = false;
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (const std::string& line : lines) {
    ++number;
    const std::string_view trimmed = utf8::Trim(line);
    if (trimmed.empty()) continue;
    const bool is_indented = line.starts_with("  ") || line.starts_with('\t');
    if (in_item && is_indented && !MatchesGlob("- [*-*-*] *", trimmed)) {
      items.back().text.append("\n").append(trimmed);
      continue;
    }
    in_item = !AfterBullet(trimmed).empty();
    if (in_item) {
      items.push_back({.line = number, .text = std::string(AfterBullet(trimmed))});
    } else if (!trimmed.starts_with('#')) {
      ++skips[Skip::kUnknown];
    }
  }
  return items;
}

absl::Status ReadBlock(const fs::path& file, bool of_project, Notes& notes) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  const std::string name = utf8::Repair(file.stem().native());
  for (const Item& item : ListItems(text, notes.skips)) {
    Note note{.kind = KindOf(of_project ? "" : name),
              .project = of_project ? name : "",
              .time = StampOf(file).modified};
    if (const std::string_view unread = ParseEntry(item.text, note); !unread.empty())
      notes.problems.push_back(UnreadDate(file, item.line, unread));
    if (!note.text.empty()) notes.notes.push_back(std::move(note));
  }
  return absl::OkStatus();
}

absl::Status ReadEvents(const fs::path& file, Notes& notes) {
  const Selection members = {"timestamp", "type", "content", "confidence", "project_key", "status"};
  Flaws flaws(file);
  const auto read = [&](Value event, uint64_t /*position*/) {
    const std::string status = Lower(event["status"].text());
    const Value confidence = event["confidence"];
    Note note{.text = std::string(utf8::Trim(event["content"].text())),
              .kind = KindOf(event["type"].text()),
              .project = std::string(utf8::Trim(event["project_key"].text())),
              .time = flaws.TimeOf(event["timestamp"]).value_or(StampOf(file).modified),
              .metadata = {{"confidence", confidence.number() != 0 ? fmt::format("{}", confidence.number())
                                                                   : std::string(confidence.text())},
                           {"status", status}}};
    if (note.project == "global") note.project.clear();
    // Finished work is worth knowing, but is no open thread.
    if (note.kind == "thread" && IsOneOf(status, {"resolved", "done", "closed", "completed"}))
      note.kind = "fact";
    if (note.text.empty()) {
      ++notes.skips[Skip::kUnknown];
    } else if (IsOneOf(status, {"rejected", "discarded", "dismissed", "ignored", "deleted", "forgotten",
                                "retracted", "superseded", "expired", "archived", "inactive"})) {
      ++notes.skips[Skip::kInactive];
    } else {
      notes.notes.push_back(std::move(note));
    }
    return absl::OkStatus();
  };
  const absl::Status outcome = ForEachRecord(file, Framing::kLines, members, notes.skips, flaws, read);
  std::ranges::move(flaws.Problems(), std::back_inserter(notes.problems));
  return Annotate(outcome, file.string());
}

absl::Status ReadProfile(const fs::path& file, Notes& notes) {
  ASSIGN_OR_RETURN(std::string text, ReadTextFile(file));
  notes.personas[file.parent_path().filename()] = std::move(text);
  return absl::OkStatus();
}

}  // namespace

bool IsPersonaMemory(const fs::path& folder) {
  return std::ranges::any_of(std::array{kProfiles, kBlocks, kEvents},
                             [&folder](std::string_view part) { return !FindPaths(folder, part).empty(); });
}

Notes ReadPersonaMemory(const fs::path& folder) {
  Notes notes{.source = "persona-memory"};
  const auto attempt = [&notes](const absl::Status& status) {
    if (!status.ok()) notes.problems.push_back(status);
  };
  for (const fs::path& file : FindPaths(folder, kProfiles)) attempt(ReadProfile(file, notes));

  // An event is usually in a block too, and the first copy stays. A global block knows that it holds
  // everywhere, and an event knows its kind, which a project's block does not.
  const std::vector<fs::path> blocks = FindPaths(folder, kBlocks);
  const auto read_blocks = [&](bool of_project) {
    for (const fs::path& file : blocks) {
      if ((file.parent_path().filename() == "projects") == of_project)
        attempt(ReadBlock(file, of_project, notes));
    }
  };
  read_blocks(false);
  for (const fs::path& file : FindPaths(folder, kEvents)) attempt(ReadEvents(file, notes));
  read_blocks(true);
  return notes;
}

}  // namespace remora::cli::capture
