// A page of `remora files`, a memory's text on its way through one, and a note of Claude Code's.
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "cli/capture/notes.h"
#include "cli/markdown/escapes.h"
#include "cli/markdown/page.h"
#include "common/utf8.h"
#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

namespace files = cli::files;

absl::StatusOr<files::Page> Parse(const std::string& text) {
  return files::ParsePage(absl::StrSplit(text, '\n'));
}

void CheckRoundTrip(const std::string& text) {
  Require(files::UnescapeName(files::EscapeName(text, "/")) == text, "a name reads back");
  const files::Memory memory = {
      .id = 7, .text = text, .marks = {.tags = {text}, .files = {text}, .when = text}};
  files::PageWriter writer;
  writer.AddMemory(memory, files::Stamp("origin", memory));
  const absl::StatusOr<files::Page> page = Parse(writer.Finish(memory.place, "edition"));
  Require(page.ok() && page->blocks.size() == 1 && page->edition == "edition", "a memory is one bullet");
  const files::Block& bullet = page->blocks.front();
  Require(bullet.id == memory.id && bullet.text == text && bullet.marks == memory.marks,
          "a memory reads back");
}

void Run(std::string_view input) {
  const std::string text = utf8::Repair(input);
  const absl::StatusOr<files::Page> page = Parse(text);
  Require(page.ok() || absl::ascii_isdigit(page.status().message().front()), "a refusal names the line");
  if (!utf8::Trim(text).empty()) CheckRoundTrip(text);

  Save("memory/MEMORY.md", input);
  const cli::capture::Notes notes =
      cli::capture::ReadClaudeMemory(Save("memory/note.md", input).parent_path());
  for (const cli::capture::Note& note : notes.notes) Require(utf8::IsValid(note.text), "a note is UTF-8");
}

}  // namespace

Target Markdown() { return {.name = "markdown", .run = Run}; }

}  // namespace remora::fuzz
