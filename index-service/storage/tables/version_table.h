#pragma once

#include <span>
#include <vector>

#include "index-service/storage/read_columns.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::storage {

// Stands for the profile where a memory's id would.
inline constexpr int64_t kProfileId = 0;

// The texts that memories and the profile had before they were edited.
class VersionTable {
 public:
  explicit VersionTable(Connection& connection) : connection_(connection) {}

  absl::Status Add(const LockedAgent& agent, int64_t memory, const Version& version) {
    const Provenance& by = version.provenance;
    return connection_.Run(
        "INSERT INTO versions (agent_id, memory_id, written_us, by_client, by_host, by_conversation, "
        "content) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7)",
        {agent.id, memory, by.at, by.client, by.host, by.conversation, version.content});
  }

  // Oldest first.
  absl::StatusOr<std::vector<Version>> Of(std::string_view agent, int64_t memory) {
    return connection_.All(
        "SELECT content, written_us, by_client, by_host, by_conversation FROM versions "
        "WHERE agent_id = $1 AND memory_id = $2 ORDER BY id",
        {agent, memory}, [](const Row& row) {
          Version version;
          Provenance& by = version.provenance;
          ReadColumns(row, version.content, by.at, by.client, by.host, by.conversation);
          return version;
        });
  }

  // The memories that have any, the latest edited first.
  absl::StatusOr<std::vector<int64_t>> Edited(std::string_view agent, int64_t limit) {
    return connection_.All(
        "SELECT memory_id FROM versions WHERE agent_id = $1 AND memory_id <> 0 GROUP BY memory_id "
        "ORDER BY max(id) DESC LIMIT $2",
        {agent, limit}, [](const Row& row) { return row.Integer(0); });
  }

  // For an edit that was undone: drops the latest, if it has this text.
  absl::Status DropLatest(const LockedAgent& agent, int64_t memory, std::string_view content) {
    return connection_.Run(
        "DELETE FROM versions WHERE content = $3 AND id = "
        "(SELECT max(id) FROM versions WHERE agent_id = $1 AND memory_id = $2)",
        {agent.id, memory, content});
  }

  absl::Status Delete(const LockedAgent& agent, int64_t memory) {
    return connection_.Run("DELETE FROM versions WHERE agent_id = $1 AND memory_id = $2", {agent.id, memory});
  }
  absl::Status ReplaceAll(const LockedAgent& agent, int64_t memory, std::span<const Version> versions) {
    RETURN_IF_ERROR(Delete(agent, memory));
    for (const Version& version : versions) RETURN_IF_ERROR(Add(agent, memory, version));
    return absl::OkStatus();
  }
  absl::Status DeleteAll(const LockedAgent& agent) {
    return connection_.Run("DELETE FROM versions WHERE agent_id = $1", {agent.id});
  }

 private:
  Connection& connection_;
};

}  // namespace remora::storage
