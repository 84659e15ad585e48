#include "cli/capture/recognise.h"

#include "cli/editors/list.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

constexpr int kMostRecords = 200;

// What must be parsed of a record to tell its format.
const Selection& IdentifyingMembers() {
  static const Selection selection = [] {
    Selection all = {"_type", "type", "chat_messages", "mapping", "name", "relationType"};
    for (const Editor* editor : EditorsWithTranscripts()) {
      if (const auto members = editor->transcripts->identifying_members) all = all.With("", members());
    }
    return all;
  }();
  return selection;
}

Format OfDocument(Value first, const fs::path& path) {
  if (first["chat_messages"].is_list()) return {.chat_service = &ClaudeAi(), .framing = Framing::kDocument};
  if (first["mapping"].is_object()) return {.chat_service = &ChatGpt(), .framing = Framing::kDocument};
  for (const Editor* editor : EditorsWithTranscripts()) {
    const auto recognises = editor->transcripts->recognises_document;
    if (recognises != nullptr && recognises(first, path))
      return {.editor = editor, .framing = Framing::kDocument};
  }
  return {};
}

Format OfLine(Value line, const fs::path& path) {
  const std::string_view type = line["type"].text();
  if ((type == "entity" && line["name"].is_text()) || (type == "relation" && line["relationType"].is_text()))
    return {.is_graph = true};
  for (const Editor* editor : EditorsWithTranscripts()) {
    const auto recognises = editor->transcripts->recognises;
    if (recognises != nullptr && recognises(line, path)) return {.editor = editor};
  }
  return {};
}

absl::StatusOr<Format> Probe(const fs::path& path, Framing framing) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path));
  Flaws flaws(path);
  Records records(*input, framing, IdentifyingMembers(), flaws);
  Skips ignored;
  for (int count = 0; count < (framing == Framing::kLines ? kMostRecords : 1); ++count) {
    ASSIGN_OR_RETURN(const std::optional<Value> record, records.Next(ignored));
    if (!record || (*record)["_type"].exists()) break;
    const Format format = framing == Framing::kLines ? OfLine(*record, path) : OfDocument(*record, path);
    if (format.is_known()) return format;
  }
  return Format();
}

}  // namespace

absl::StatusOr<Format> Recognise(const fs::path& path) {
  if (ReadMagic(path).value_or("") == "SQLi") {
    for (const Editor* editor : EditorsWithTranscripts()) {
      const auto open = editor->transcripts->open_database;
      // By name, because opening another program's database would leave files beside it.
      if (open != nullptr && path.filename().native().starts_with(editor->name))
        return Format{.editor = editor};
    }
  }
  absl::StatusOr<Format> document = Probe(path, Framing::kDocument);
  if (document.ok() && document->is_known()) return document;
  ASSIGN_OR_RETURN(const Format lines, Probe(path, Framing::kLines));
  if (!lines.is_known() && path.extension() == ".json") return document;
  return lines;
}

}  // namespace remora::cli::capture
