#pragma once

#include <string>

#include "common/hash.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::storage {

// How far clients have read each transcript, as state that only they interpret. A transcript's path names its
// project, so only a hash of it is kept.
class BookmarkTable {
 public:
  explicit BookmarkTable(Connection& connection) : connection_(connection) {}

  absl::Status Put(const LockedAgent& agent, std::string_view transcript, std::string_view state) {
    return connection_.Run(
        "INSERT INTO bookmarks (agent_id, transcript_hash, state) VALUES ($1, $2, $3) "
        "ON CONFLICT (agent_id, transcript_hash) DO UPDATE SET state = $3",
        {agent.id, StableHash(transcript), Blob{state}});
  }

  absl::StatusOr<std::optional<std::string>> Find(std::string_view agent, std::string_view transcript) {
    return connection_.First("SELECT state FROM bookmarks WHERE agent_id = $1 AND transcript_hash = $2",
                             {agent, StableHash(transcript)}, [](const Row& row) { return row.Text(0); });
  }

  absl::Status DeleteAll(const LockedAgent& agent) {
    return connection_.Run("DELETE FROM bookmarks WHERE agent_id = $1", {agent.id});
  }

 private:
  Connection& connection_;
};

}  // namespace remora::storage
