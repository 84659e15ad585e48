#include "cli/capture/own_notes.h"

#include "cli/capture/delivery.h"
#include "cli/capture/notes_import.h"
#include "cli/transcripts/paths.h"
#include "common/os/file.h"
#include "common/status.h"
#include "remora/v1/capture.pb.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWithheld = "withheld";
constexpr char kGaveMemory = '+';  // After a stamp.
// So many stamps fit in a bookmark. The files beyond them are read each time.
constexpr size_t kMostStamps = 1500;

// Such a conversation may have written a note, and its transcript has yet to say so.
absl::StatusOr<bool> HasPausedConversation(Session& session, const std::string& project) {
  v1::PauseConversationRequest request;
  request.set_agent_id(session.options().agent);
  request.set_project_id(project);
  request.set_action("ask");
  v1::PauseConversationResponse response;
  RETURN_IF_ERROR(session.Call("PauseConversation", request, response));
  return response.paused();
}

absl::Status Withhold(Session& session, const fs::path& file) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && folder.filename() != "memory") folder = folder.parent_path();
  ASSIGN_OR_RETURN(Bookmark bookmark, FetchBookmark(session, folder));
  if (std::exchange(bookmark.state[FileMark(file)], kWithheld) == kWithheld) return absl::OkStatus();
  return SaveBookmark(session, bookmark);
}

// The stamps of the files that are new or have changed, by their marks. `unseen` keeps the marks of those
// that have gone.
Fields ChangedFiles(const fs::path& folder, Fields& unseen) {
  Fields changed;
  for (const fs::path& file : FindPaths(folder, "**/*.md")) {
    const std::string mark = FileMark(RealPath(file));
    const FileStamp stamp = StampOf(file);
    const std::string now = fmt::format("{:x}", absl::ToUnixNanos(stamp.modified) + stamp.size);
    const auto old = unseen.extract(mark);
    if (!old || (old.mapped() != kWithheld && !old.mapped().starts_with(now))) changed[mark] = now;
  }
  return changed;
}

void Attribute(Session& session, Notes& notes) {
  for (Note& note : notes.notes) {
    note.project = notes.project;  // The editor loads it there alone, even if it is about the user.
    note.metadata["loaded_by"] = notes.source;
    const auto author = session.note_authors().find(note.file);
    if (author == session.note_authors().end()) continue;
    note.conversation = author->second.conversation;
    if (!author->second.scripted) continue;
    note.kind = "fact";  // A script states no preference, and nothing about the user.
    note.tag.clear();
  }
}

}  // namespace

absl::Status FollowNotes(Session& session, const fs::path& folder) {
  if (std::error_code error; !fs::is_directory(folder, error)) return absl::OkStatus();
  ASSIGN_OR_RETURN(Bookmark bookmark, FetchBookmark(session, RealPath(folder)));
  Fields& stamps = bookmark.state;
  Fields gone = stamps;
  Fields changed = ChangedFiles(folder, gone);
  if (changed.empty() && gone.empty()) return absl::OkStatus();

  Notes notes = ReadClaudeMemory(RealPath(folder));
  notes.is_followed = true;
  Attribute(session, notes);
  session.SpeakFor(notes.source);
  const std::string project = session.options().project.value_or(
      notes.folder.empty() ? notes.project : FolderProject(notes.folder, session.settings().home).id);
  ASSIGN_OR_RETURN(const bool paused, HasPausedConversation(session, project));
  if (paused) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::set<std::string> held, FilesWithMemories(session, project));
  for (auto& [mark, stamp] : stamps) {
    if (stamp.ends_with(kGaveMemory) && !held.contains(mark) && changed.erase(mark) > 0) stamp = kWithheld;
  }
  std::erase_if(notes.notes, [&](const Note& note) { return !changed.contains(FileMark(note.file)); });
  for (const auto& [mark, stamp] : gone) {
    notes.deleted.insert(mark);
    stamps.erase(mark);
  }
  const absl::Status status = ImportNotes(session, notes);
  if (absl::IsPermissionDenied(status) && !session.service_failed()) return absl::OkStatus();
  RETURN_IF_ERROR(status);
  ASSIGN_OR_RETURN(held, FilesWithMemories(session, project));
  for (const auto& [mark, stamp] : changed) {
    if (stamps.size() < kMostStamps || stamps.contains(mark))
      stamps[mark] = held.contains(mark) ? stamp + kGaveMemory : stamp;
  }
  return SaveBookmark(session, bookmark);
}

absl::Status ScreenNotes(Session& session, const NoteFolders& folders, const fs::path& transcript,
                         const Destination& destination, std::span<const NoteWrite> writes) {
  // The agent may write a note before it pauses, and Claude Code may just after the last reply.
  constexpr absl::Duration kMargin = absl::Minutes(2);
  const absl::Time ended = destination.pauses.empty() ? absl::Time() : StampOf(transcript).modified + kMargin;
  const auto is_private = [&](absl::Time time) {
    return std::ranges::any_of(destination.pauses, [&](const auto& pause) {
      return time >= pause.first - kMargin && time <= std::min(pause.second, ended);
    });
  };
  for (const NoteWrite& write : writes) {
    session.note_authors()[write.file] = {destination.conversation, write.scripted};
    if (write.is_excluded || is_private(write.time)) RETURN_IF_ERROR(Withhold(session, write.file));
  }
  if (destination.pauses.empty()) return absl::OkStatus();
  for (const fs::path& folder : folders.of_conversation(transcript, destination.folder)) {
    for (const fs::path& file : FindPaths(folder, "**/*.md")) {
      if (is_private(StampOf(file).modified)) RETURN_IF_ERROR(Withhold(session, RealPath(file)));
    }
  }
  return absl::OkStatus();
}

}  // namespace remora::cli::capture
