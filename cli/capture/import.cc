#include "cli/capture/import.h"

#include "cli/capture/delivery.h"
#include "cli/capture/notes_import.h"
#include "cli/capture/own_notes.h"
#include "cli/capture/recognise.h"
#include "cli/capture/source_import.h"
#include "cli/capture/transcript_import.h"
#include "cli/editors/list.h"
#include "cli/sources/survey.h"
#include "cli/transcripts/paths.h"
#include "common/os/file.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

struct Found {
  fs::path path;
  const Editor* editor = nullptr;  // Either this or the next is set.
  const ChatService* chat_service = nullptr;
  FileStamp stamp = StampOf(path);
};

absl::Status ImportChat(Session& session, const Found& file, Value record, Flaws& flaws) {
  const std::string name(file.chat_service->name);
  Conversation conversation(file.stamp.modified, {}, &flaws);
  file.chat_service->read(record, conversation);
  session.report().Add(conversation.skips());
  if (conversation.batch().turns.empty()) return absl::OkStatus();
  conversation.Describe(conversation.batch().turns.front().key);
  Destination destination{.editor = name,
                          .conversation = conversation.id(),
                          .project = {.id = session.options().project.value_or(name)}};
  const absl::StatusOr<int64_t> added =
      Deliver(session, destination, std::move(conversation.batch()), nullptr);
  if (session.service_failed()) return added.status();
  if (!added.ok())
    session.report().problems.emplace_back(Message(Annotate(added.status(), conversation.id())));
  if (added.value_or(0) > 0) ++session.report().conversations;
  return absl::OkStatus();
}

absl::Status ImportFile(Session& session, const Found& file) {
  if (file.editor != nullptr)
    return ImportTranscript(session, {.editor = std::string(file.editor->name), .transcript = file.path});
  if (session.exclusions().Covers(file.chat_service->name, "")) return ExcludedError(file.chat_service->name);
  Flaws flaws(file.path);
  const auto import_chat = [&](Value record, uint64_t position) {
    session.Reached(position);
    return ImportChat(session, file, record, flaws);
  };
  const absl::Status status = ForEachRecord(file.path, Framing::kDocument, file.chat_service->selection,
                                            session.report().skipped, flaws, import_chat);
  session.report().AddProblems(flaws.Problems());
  RETURN_IF_ERROR(status);
  ++session.report().files_read;
  return absl::OkStatus();
}

void AddProblem(Session& session, const fs::path& path, const absl::Status& status) {
  const bool names_it = Message(status).find(path.native()) != std::string_view::npos;
  session.report().problems.emplace_back(Message(names_it ? status : Annotate(status, path.native())));
}

absl::Status ImportFiles(Session& session, std::vector<Found> files) {
  std::ranges::stable_sort(files, {}, [](const Found& file) {
    const auto has_last_word = file.editor != nullptr ? file.editor->transcripts->has_last_word : nullptr;
    return std::pair(has_last_word != nullptr && has_last_word(file.path), file.stamp.modified);
  });
  uint64_t total = 0;
  for (const Found& file : files) total += file.stamp.size;
  session.Expect(total);
  for (const Found& file : files) {
    const absl::Status status = ImportFile(session, file);
    if (session.service_failed()) return status;
    if (absl::IsPermissionDenied(status)) {
      ++session.report().skipped[Skip::kExcluded];
    } else if (!status.ok()) {
      AddProblem(session, file.path, status);
    }
    session.FinishPart(file.stamp.size);
  }
  return absl::OkStatus();
}

absl::Status ImportFolder(Session& session, const fs::path& folder) {
  if (IsPersonaMemory(folder)) return ImportNotes(session, ReadPersonaMemory(folder));
  if (IsClaudeMemory(folder)) return ImportNotes(session, ReadClaudeMemory(folder));
  std::vector<Found> files;
  Paths unknown;
  for (const fs::path& path : FindPaths(folder, "**/*.json*")) {
    const absl::StatusOr<Format> format = Recognise(path);
    if (!format.ok()) {
      AddProblem(session, path, format.status());
    } else if (format->editor != nullptr || format->chat_service != nullptr) {
      files.push_back({.path = path, .editor = format->editor, .chat_service = format->chat_service});
    } else if (!format->is_known() && path.extension() == ".jsonl" && StampOf(path).size > 0) {
      unknown.push_back(path);
    }
  }
  for (const fs::path& path : unknown) AddProblem(session, path, UnknownFormatError());
  if (!files.empty()) return ImportFiles(session, std::move(files));
  if (!session.report().problems.empty()) return InvalidArgument("{}", session.report().problems.front());
  if (!FindPaths(folder, "*.zip").empty())
    return InvalidArgument("{} holds zip archives; unpack them, and import it again", folder.string());
  return InvalidArgument(
      "{} holds no transcripts and no conversations.json, and is neither Claude Code's memory folder nor a "
      "home of persona-memory",
      folder.string());
}

// A repository may have a MEMORY.md among its other pages.
bool IsPartOfClaudeMemory(const fs::path& file) {
  return file.parent_path().filename() == "memory" && IsClaudeMemory(file.parent_path());
}

absl::Status ImportKnownFile(Session& session, const fs::path& path, const Format& format) {
  if (format.is_graph) {
    ASSIGN_OR_RETURN(const Notes notes, ReadMemoryGraph(path));
    return ImportNotes(session, notes);
  }
  const Found file{.path = path, .editor = format.editor, .chat_service = format.chat_service};
  session.Expect(file.stamp.size);
  return ImportFile(session, file);
}

}  // namespace

absl::StatusOr<bool> ImportPath(Session& session, const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    RETURN_IF_ERROR(ImportFolder(session, RealPath(path)));
    return true;
  }
  if (!fs::is_regular_file(path, error)) return false;
  ASSIGN_OR_RETURN(const std::string magic, ReadMagic(path));
  if (magic == "PK\x03\x04")
    return InvalidArgument("{} is a zip archive; unpack it, and import the folder", path.string());
  if (path.extension() == ".md" && IsPartOfClaudeMemory(RealPath(path)))
    return InvalidArgument("{} is part of a memory folder; import that folder", path.string());
  if (sources::IsMarkdown(path)) {
    RETURN_IF_ERROR(ImportSource(session, {.path = path}));
    return true;
  }
  const absl::StatusOr<Format> format = Recognise(path);
  if (!format.ok()) return Annotate(format.status(), path.native());
  if (!format->is_known()) return false;
  const absl::Status status = ImportKnownFile(session, path, *format);
  RETURN_IF_ERROR(session.service_failed() ? status : Annotate(status, path.native()));
  return true;
}

absl::Status ImportHistory(Session& session) {
  const Environment environment = CurrentEnvironment();
  std::vector<Found> files;
  for (const Editor* editor : EditorsWithTranscripts()) {
    for (const fs::path& path : editor->transcripts->find(environment))
      files.push_back({.path = path, .editor = editor});
  }
  RETURN_IF_ERROR(ImportFiles(session, std::move(files)));
  // After the transcripts, which show the notes that were written off the record.
  for (const Editor* editor : EditorsWithTranscripts()) {
    if (editor->transcripts->note_folders == nullptr) continue;
    for (const fs::path& folder : editor->transcripts->note_folders->find(environment))
      RETURN_IF_ERROR(FollowNotes(session, folder));
  }
  return absl::OkStatus();
}

}  // namespace remora::cli::capture
