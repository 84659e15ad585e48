// MEMORY.md is an index. Each other Markdown file is one memory, with optional front matter.
#include <absl/strings/str_split.h>

#include "cli/capture/notes.h"
#include "cli/sources/front_matter.h"
#include "cli/transcripts/paths.h"
#include "cli/transcripts/records.h"
#include "client/project/project.h"
#include "common/local_time.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/store/traits.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;
using sources::ParsePage;

// "- [Title](page.md) - hook". A line that only links to a page on its way says something of its own.
bool IsIndexEntry(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t-*+"), line.size()));
  return line.starts_with('[') &&
         MatchesGlob("*](*.md)", line.substr(0, line.find(')', line.find("](")) + 1));
}

// Older versions kept the notes in the index itself.
std::string NotesInIndex(const std::string& index) {
  std::string kept;
  bool has_notes = false;
  const std::vector<std::string> lines = absl::StrSplit(index, '\n');
  for (const std::string& line : lines) {
    if (IsIndexEntry(line)) continue;
    has_notes = has_notes || !(utf8::Trim(line).empty() || line.starts_with('#'));
    kept += line + '\n';
  }
  return has_notes ? std::string(utf8::Trim(kept)) : "";
}

// The folder that the conversations beside the memory were held in.
fs::path FolderOfNeighbours(const fs::path& project) {
  const Selection members = {"cwd"};
  for (const fs::path& transcript : FindPaths(project, "*.jsonl")) {
    fs::path folder;
    Skips ignored;
    ForEachRecord(transcript, Framing::kLines, members, ignored, [&](Value line, uint64_t /*position*/) {
      folder = line["cwd"].text();
      return folder.empty() ? absl::OkStatus() : Cancelled("found");
    }).IgnoreError();
    if (folder.is_absolute()) return folder;
  }
  return {};
}

}  // namespace

bool IsClaudeMemory(const fs::path& folder) {
  return std::ranges::any_of(FindPaths(folder, "*.md"), [](const fs::path& file) {
    return file.filename() == "MEMORY.md" ||
           IsOneOf(ParsePage(ReadTextFile(file).value_or("")).front_matter["type"],
                   {"user", "feedback", "project", "reference"});
  });
}

Notes ReadClaudeMemory(const fs::path& folder) {
  Notes notes{.source = "claude-code"};
  if (const fs::path project = folder.parent_path(); project.parent_path().filename() == "projects") {
    notes.slug = project.filename();
    notes.folder = FolderOfNeighbours(project);
    if (notes.folder.empty()) notes.folder = FolderOfSlug(notes.slug);
  }
  notes.project = notes.folder.empty() ? notes.source : ProjectOf(notes.folder).id;

  for (const fs::path& file : FindPaths(folder, "**/*.md")) {
    const absl::StatusOr<std::string> text = ReadTextFile(file);
    if (!text.ok()) {
      notes.problems.push_back(text.status());
      continue;
    }
    auto [front, body, line_of] = ParsePage(*text);
    if (file.filename() == "MEMORY.md") body = NotesInIndex(body);
    if (body.empty()) body = front["description"];
    if (body.empty()) continue;
    const std::optional<absl::Time> modified = ParseLocalTime(front["modified"]);
    if (!modified && !front["modified"].empty())
      notes.problems.push_back(UnreadDate(file, line_of["modified"], front["modified"]));
    const bool about_user = front["type"] == "user";  // That holds in every project.
    notes.notes.push_back(
        {.text = body,
         .kind = front["type"] == "feedback" ? "preference" : "fact",
         .tag = about_user ? fmt::format("{}role", kAboutTag) : "",
         .project = about_user ? "" : notes.project,
         .time = modified.value_or(StampOf(file).modified),
         .file = RealPath(file),
         .metadata = {
             {"type", front["type"]}, {"name", front["name"]}, {"description", front["description"]}}});
  }
  return notes;
}

}  // namespace remora::cli::capture
