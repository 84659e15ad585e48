// Editors' transcripts, chat exports, and the MCP memory server's graph.
#include "cli/capture/chat_exports.h"
#include "cli/capture/notes.h"
#include "cli/capture/recognise.h"
#include "cli/editors/editor.h"
#include "common/status.h"
#include "common/utf8.h"
#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

namespace capture = cli::capture;

void Check(capture::Conversation& conversation) {
  for (const capture::Turn& turn : conversation.batch().turns) {
    Require(turn.role > capture::Role::kAssistant || (!turn.key.empty() && !turn.text.empty()),
            "a turn has a key and a text");
    Require(std::ranges::all_of(turn.errors, utf8::IsValid), "an error is UTF-8");
    Require(utf8::IsValid(turn.key) && utf8::IsValid(turn.text), "a turn is UTF-8");
  }
  Require(utf8::IsValid(conversation.batch().title), "a title is UTF-8");
  const std::string bookmark = capture::EncodeFields(conversation.state());
  Require(capture::EncodeFields(capture::DecodeFields(bookmark)) == bookmark, "a bookmark reads back");
}

absl::Status ReadTranscript(const std::filesystem::path& file, const capture::Format& format) {
  for (auto reader = format.editor->transcripts->make_reader(file, /*from_start=*/true); reader;
       reader = reader->SecondAttempt()) {
    capture::Conversation conversation(absl::UnixEpoch());
    RETURN_IF_ERROR(ForEachRecord(file, format.framing, format.editor->transcripts->AllMembers(),
                                  conversation.skips(), [&](capture::Value record, uint64_t /*position*/) {
                                    reader->Read(record, conversation);
                                    return absl::OkStatus();
                                  }));
    reader->Finish(conversation);
    Check(conversation);
  }
  return absl::OkStatus();
}

absl::Status ReadDatabase(const std::filesystem::path& file, const capture::Format& format) {
  ASSIGN_OR_RETURN(const auto database, format.editor->transcripts->open_database(file));
  ASSIGN_OR_RETURN(const auto entries, database->List(""));
  for (const auto& entry : entries) {
    capture::Conversation conversation(absl::UnixEpoch());
    RETURN_IF_ERROR(database->Read(entry.id, conversation, [] { return absl::OkStatus(); }).status());
    Check(conversation);
  }
  return absl::OkStatus();
}

absl::Status ReadChats(const std::filesystem::path& file, const capture::Format& format) {
  capture::Skips skips;
  return ForEachRecord(file, format.framing, format.chat_service->selection, skips,
                       [&](capture::Value record, uint64_t /*position*/) {
                         capture::Conversation conversation(absl::UnixEpoch());
                         format.chat_service->read(record, conversation);
                         Check(conversation);
                         return absl::OkStatus();
                       });
}

absl::Status Read(const std::filesystem::path& file) {
  ASSIGN_OR_RETURN(const capture::Format format, capture::Recognise(file));
  if (format.editor != nullptr && format.editor->transcripts->open_database != nullptr)
    return ReadDatabase(file, format);
  if (format.editor != nullptr) return ReadTranscript(file, format);
  if (format.chat_service != nullptr) return ReadChats(file, format);
  return format.is_graph ? capture::ReadMemoryGraph(file).status() : absl::OkStatus();
}

void Run(std::string_view input) {
  const absl::Status status =
      Read(Save(input.starts_with("SQLite") ? "opencode.db" : "transcript.jsonl", input));
  Require(status.ok() || !status.message().empty(), "a refusal has a cause");
}

}  // namespace

Target Transcript() { return {.name = "transcript", .run = Run}; }

}  // namespace remora::fuzz
