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
// So many stamps fit in a bookmark. The files beyond them are read each time.
constexpr size_t kMostStamps = 1500;

// Such a conversation may have written a note, and its transcript has yet to say so.
bool HasPausedConversation(Session& session, const std::string& project) {
  v1::PauseConversationRequest request;
  request.set_agent_id(session.options().agent);
  request.set_project_id(project);
  request.set_action("ask");
  v1::PauseConversationResponse response;
  return session.Call("PauseConversation", request, response).ok() && response.paused();
}

}  // namespace

absl::Status FollowNotes(Session& session, const fs::path& folder) {
  if (std::error_code error; !fs::is_directory(folder, error)) return absl::OkStatus();
  ASSIGN_OR_RETURN(Bookmark bookmark, FetchBookmark(session, RealPath(folder)));
  Fields before = std::exchange(bookmark.state, {});
  std::set<std::string> changed;
  for (const fs::path& file : FindPaths(folder, "**/*.md")) {
    const std::string mark = FileMark(RealPath(file));
    const FileStamp stamp = StampOf(file);
    std::string now = fmt::format("{:x}", absl::ToUnixNanos(stamp.modified) + stamp.size);
    const auto old = before.extract(mark);
    if (old && old.mapped() == kWithheld) now = kWithheld;
    if (!old || old.mapped() != now) changed.insert(mark);
    if (bookmark.state.size() < kMostStamps || now == kWithheld) bookmark.state[mark] = now;
  }
  if (changed.empty() && before.empty()) return absl::OkStatus();

  Notes notes = ReadClaudeMemory(RealPath(folder));
  std::erase_if(notes.notes, [&](const Note& note) { return !changed.contains(FileMark(note.file)); });
  for (Note& note : notes.notes) {
    note.project = notes.project;  // The editor loads it there alone, even if it is about the user.
    note.metadata["loaded_by"] = notes.source;
  }
  for (const auto& [mark, stamp] : before) notes.deleted.insert(mark);
  session.SpeakFor(notes.source);
  if (!notes.folder.empty() &&
      HasPausedConversation(session, FolderProject(notes.folder, session.settings().home).id)) {
    return absl::OkStatus();
  }
  const absl::Status status = ImportNotes(session, notes);
  if (absl::IsPermissionDenied(status) && !session.service_failed()) return absl::OkStatus();
  RETURN_IF_ERROR(status);
  return SaveBookmark(session, bookmark);
}

absl::Status WithholdNote(Session& session, const fs::path& file) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && folder.filename() != "memory") folder = folder.parent_path();
  ASSIGN_OR_RETURN(Bookmark bookmark, FetchBookmark(session, folder));
  bookmark.state[FileMark(file)] = kWithheld;
  return SaveBookmark(session, bookmark);
}

}  // namespace remora::cli::capture
