#include "index-service/memory/changes/digests.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/changes/digest_text.h"
#include "index-service/memory/changes/erased.h"
#include "index-service/memory/changes/removal.h"
#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/tombstone_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Memory;

constexpr size_t kTitleChars = 100;
constexpr size_t kPathChars = 240;
constexpr size_t kFilesKept = 100;

// The latest edited come last.
std::vector<std::string> JoinFiles(const std::string& keywords, std::span<const std::string> more) {
  std::vector<std::string> files = absl::StrSplit(keywords, '\n', absl::SkipEmpty());
  for (const std::string& path : more) {
    const std::string_view file = utf8::Prefix(path, kPathChars);
    if (file.empty() || file.find('\n') != std::string_view::npos || std::ranges::count(files, file) > 0)
      continue;
    files.emplace_back(file);
    if (files.size() > kFilesKept) files.erase(files.begin(), files.end() - kFilesKept);
  }
  return files;
}

// It may have moved on to another repository, whose words must not show in the one that it began in.
absl::StatusOr<Course> CourseAtHome(Connection& connection, const std::string& agent,
                                    const std::string& conversation) {
  storage::RecordFilter rows = RowsOf(agent, conversation);
  RETURN_IF_ERROR(
      storage::MemoryTable(connection).Walk(TurnsOf(agent, conversation), [&](const Memory& first) {
        rows.project = first.project;
        return false;
      }));
  return ReadCourse(connection, std::move(rows));
}

}  // namespace

absl::StatusOr<std::optional<RecordRef>> RenewDigest(Core& core, Connection& connection,
                                                     const storage::LockedAgent& agent,
                                                     const std::string& conversation,
                                                     const DigestNews& news) {
  storage::TombstoneTable tombstones(connection, agent.id);
  ASSIGN_OR_RETURN(const auto deleted, tombstones.TimeOf(storage::Tombstone::Kind::kDigest, conversation));
  if (deleted || conversation.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const std::optional<Episode> old, storage::FindDigest(connection, agent.id, conversation));
  ASSIGN_OR_RETURN(const Course course, CourseAtHome(connection, agent.id, conversation));
  if (!course.first || !course.last) {
    if (old) RETURN_IF_ERROR(EraseRecord(connection, agent, old->ref(), core.now()));
    return std::nullopt;
  }

  Episode digest = old.value_or(Episode());
  // No turn holds the names of the branch and the files, so no erasure has cut them.
  using Kind = storage::Tombstone::Kind;
  ASSIGN_OR_RETURN(const std::vector<storage::Tombstone> phrases,
                   tombstones.List(Kind::kPhrase, Kind::kPhrase));
  const Erased erased(phrases);
  const auto is_erased = [&](std::string name) {
    return erased.CutPhrases(name, course.first->project, course.first->created);
  };
  std::string branch = news.branch.empty() ? BranchOf(digest) : OneLine(news.branch, kTitleChars);
  if (is_erased(branch)) branch.clear();
  digest.project = course.first->project;
  digest.conversation = conversation;
  digest.host = course.first->source_id;
  if (!utf8::Trim(news.title).empty()) digest.title = OneLine(news.title, kTitleChars);
  ASSIGN_OR_RETURN(const auto untitled, tombstones.TimeOf(storage::Tombstone::Kind::kTitle, conversation));
  if (untitled) digest.title.clear();
  digest.start_time = course.first->timestamp;
  digest.end_time = course.last->timestamp;
  // Dated by its last turn, so that episodes sort by when the conversation was active, not by when it was
  // captured.
  digest.created = course.last->created;
  digest.created_at = course.last->created_at;
  std::vector<std::string> edited = JoinFiles(digest.keywords, news.files);
  std::erase_if(edited, is_erased);
  digest.keywords = absl::StrJoin(edited, "\n");
  digest.summary = WriteDigest(digest.title, course, branch, edited);

  const bool reworded = !old || old->summary != digest.summary;
  if (!reworded && old->keywords == digest.keywords && old->end_time == digest.end_time &&
      old->title == digest.title)
    return digest.ref();
  storage::EpisodeTable episodes(connection);
  RETURN_IF_ERROR(old ? episodes.Replace(agent, digest) : episodes.Insert(agent, digest));
  if (reworded) RETURN_IF_ERROR(core.vectorizer().Save(connection, agent, digest.ref(), {}).status());
  return digest.ref();
}

}  // namespace remora::memory
