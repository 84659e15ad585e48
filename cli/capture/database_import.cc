#include "cli/capture/database_import.h"

#include <absl/time/clock.h>
#include "cli/capture/delivery.h"
#include "cli/capture/unknown_records.h"
#include "common/os/file.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

// Returns whether it had changed. Its bookmark holds only its revision, as any row of it may be rewritten.
absl::StatusOr<bool> ImportConversation(Session& session, const Editor& editor, const SpoolEntry& entry,
                                        ConversationDatabase& database,
                                        const ConversationDatabase::Entry& listed) {
  ASSIGN_OR_RETURN(Bookmark bookmark, FetchBookmark(session, RealPath(entry.transcript) / listed.id));
  const Fields state = {{"revision", listed.revision}, {"readers", std::string(kReadersVersion)}};
  if (std::exchange(bookmark.state, state) == state) return false;

  Conversation conversation(absl::Now());
  conversation.Exclude([&](const std::string& folder) { return session.exclusions().Covers("", folder); });
  std::optional<Destination> destination;
  int64_t added = 0;
  int64_t messages = 0;
  const auto flush = [&](Batch batch, const Bookmark* last) -> absl::Status {
    if (!destination) {
      const absl::Time active = batch.turns.empty() ? absl::Now() : batch.turns.back().time;
      ASSIGN_OR_RETURN(destination, FindDestination(session, editor, entry, conversation, listed.id, active));
    }
    ASSIGN_OR_RETURN(const int64_t count, Deliver(session, *destination, std::move(batch), last));
    added += count;
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const std::vector<std::string> damaged, database.Read(listed.id, conversation, [&] {
    ++messages;
    Batch& batch = conversation.batch();
    if (batch.load.is_full() && batch.LastOpening() > 0) return flush(batch.TakeEarlier(), nullptr);
    return batch.load.is_overfull() ? flush(std::exchange(batch, {}), nullptr) : absl::OkStatus();
  }));
  if (damaged.empty()) ListStanding(session, conversation, absl::InfiniteFuture());
  RETURN_IF_ERROR(flush(std::move(conversation.batch()), &bookmark));

  Report& report = session.report();
  if (!damaged.empty()) {
    report.problems.push_back(
        fmt::format("{}: row {}{}: not valid JSON", entry.transcript.string(), damaged.front(),
                    damaged.size() > 1 ? fmt::format(" and {} more", damaged.size() - 1) : ""));
  }
  NoteUnknownRecords(session, editor.name, messages, conversation.skips());
  report.Add(conversation.skips());
  if (added > 0) ++report.conversations;
  return true;
}

}  // namespace

absl::Status ImportDatabase(Session& session, const Editor& editor, const SpoolEntry& entry) {
  ASSIGN_OR_RETURN(const auto database, editor.transcripts->open_database(entry.transcript));
  ASSIGN_OR_RETURN(const auto conversations, database->List(entry.conversation));
  bool has_changed = false;
  for (const ConversationDatabase::Entry& listed : conversations) {
    const absl::StatusOr<bool> changed = ImportConversation(session, editor, entry, *database, listed);
    if (session.service_failed()) return changed.status();
    has_changed = has_changed || changed.value_or(false);
    if (absl::IsPermissionDenied(changed.status())) {
      ++session.report().skipped[Skip::kExcluded];
    } else if (!changed.ok()) {
      session.report().problems.push_back(
          fmt::format("{}: {}: {}", entry.transcript.string(), listed.id, Message(changed.status())));
    }
  }
  ++(has_changed ? session.report().files_read : session.report().files_unchanged);
  return absl::OkStatus();
}

}  // namespace remora::cli::capture
