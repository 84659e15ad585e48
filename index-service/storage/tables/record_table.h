#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/change_log.h"
#include "index-service/storage/tables/record_filter.h"

namespace remora::storage {

// The table of memories, or of episodes. Every change is logged.
template <typename Kind>
class RecordTable {
 public:
  explicit RecordTable(Connection& connection) : connection_(connection) {}

  // Gives `record` a new id, and `agent` as its owner.
  absl::Status Insert(const LockedAgent& agent, Kind& record);
  // Rewrites the row with `record`'s id, and notes that a memory has changed now.
  absl::Status Replace(const LockedAgent& agent, const Kind& record);
  // The same for what is no change of its own, such as a link or another store's copy: `changed` is kept.
  absl::Status Overwrite(const LockedAgent& agent, const Kind& record);
  absl::Status Delete(const LockedAgent& agent, int64_t id);
  // Returns how many there were. Not logged: the caller erases the agent's log.
  absl::StatusOr<int64_t> DeleteAll(const LockedAgent& agent);

  absl::StatusOr<std::optional<Kind>> Find(int64_t id);
  // Only if it is `agent`'s.
  absl::StatusOr<std::optional<Kind>> Find(std::string_view agent, int64_t id);

  // `agent`'s records whose content, or summary, is exactly `text`, in every project and channel, by id.
  // Captured turns are left out.
  absl::StatusOr<std::vector<Kind>> WithText(std::string_view agent, std::string_view text);

  // `agent`'s records with this uid, by id. Captured turns are left out: their message ids name them.
  absl::StatusOr<std::vector<Kind>> WithUid(std::string_view agent, int64_t uid);

  // Walks until `visit` returns false, or fails.
  absl::Status Walk(const RecordFilter& filter, Visitor<Kind&> visit);
  absl::Status ForEach(const RecordFilter& filter, absl::FunctionRef<absl::Status(Kind&)> visit);

 private:
  Connection& connection_;
};

using MemoryTable = RecordTable<Memory>;
using EpisodeTable = RecordTable<Episode>;

// `agent`'s memories with the caller's id `msg_id`, in every project, by id. None for an empty id.
absl::StatusOr<std::vector<Memory>> MemoriesWithMsgId(Connection& connection, std::string_view agent,
                                                      std::string_view msg_id);

// The same for a `msg_id` that is `prefix` followed by ASCII.
absl::StatusOr<std::vector<Memory>> MemoriesWithMsgIdFrom(Connection& connection, std::string_view agent,
                                                          std::string_view prefix);

// The memories that the one with this id superseded, by id.
absl::StatusOr<std::vector<Memory>> PredecessorsOf(Connection& connection, std::string_view agent,
                                                   int64_t id);

// The curated memories that were superseded or retired after `since`, `limit` of each at most, latest first.
absl::StatusOr<std::vector<Memory>> EndedMemories(Connection& connection, std::string_view agent,
                                                  absl::Time since, int64_t limit);
// Changes whenever a memory of `agent` is superseded, retired or edited, or that is taken back.
absl::StatusOr<std::string> EndingsStamp(Connection& connection, std::string_view agent);

// Whether a captured turn in `project` has exactly this text.
absl::StatusOr<bool> HasTurnWithText(Connection& connection, std::string_view agent, std::string_view project,
                                     std::string_view text);

// The episode that sums up a captured conversation.
absl::StatusOr<std::optional<Episode>> FindDigest(Connection& connection, std::string_view agent,
                                                  std::string_view conversation);

absl::StatusOr<int64_t> CountLockedMemories(Connection& connection, std::string_view agent);
absl::StatusOr<std::optional<Memory>> FirstGuard(Connection& connection, std::string_view agent);

// Notes that a memory was recalled at `row_time`. No index holds this, so it takes no lock and is not logged.
absl::Status CountRecall(Connection& connection, std::string_view agent, int64_t id,
                         std::string_view row_time);

}  // namespace remora::storage
