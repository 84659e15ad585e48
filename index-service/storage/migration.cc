#include "index-service/storage/migration.h"

#include "index-service/storage/read_columns.h"
#include "index-service/storage/uids.h"

namespace remora::storage {
namespace {

int64_t UidOfMemoryRow(const Row& row) {
  Memory memory;
  ReadColumns(row, memory.id, memory.project, memory.channel, memory.created_at, memory.msg_id,
              memory.timestamp, memory.content);
  return UidFromOrigin(memory, memory.content);
}

int64_t UidOfEpisodeRow(const Row& row) {
  Episode episode;
  ReadColumns(row, episode.id, episode.project, episode.channel, episode.created_at, episode.conversation,
              episode.start_time, episode.end_time, episode.summary);
  return UidFromOrigin(episode);
}

// A page at a time, because a table must not change under the statement that walks it.
absl::Status GiveUidsIn(Connection& connection, std::string_view table, std::string_view key,
                        std::string_view columns, int64_t (*uid_of)(const Row&)) {
  const std::string select = fmt::format(
      "SELECT {1}, project_id, channel, created_at, {2} FROM {0} AS r WHERE {1} > $1 ORDER BY {1} LIMIT 1000",
      table, key, columns);
  const std::string update = fmt::format("UPDATE {} SET uid = $2 WHERE {} = $1", table, key);
  for (int64_t last = 0;;) {
    ASSIGN_OR_RETURN(const auto page, connection.All(select, {last}, [&](const Row& row) {
      return std::pair(row.Integer(0), uid_of(row));
    }));
    if (page.empty()) return absl::OkStatus();
    for (const auto& [id, uid] : page) RETURN_IF_ERROR(connection.Run(update, {id, uid}));
    last = page.back().first;
  }
}

absl::Status GiveUids(Connection& connection) {
  constexpr std::string_view kOfMemory =
      "msg_id, timestamp, coalesce((SELECT v.content FROM versions AS v WHERE v.agent_id = r.agent_id AND "
      "v.memory_id = r.id ORDER BY v.id LIMIT 1), content)";
  constexpr std::string_view kOfEpisode = "conversation, start_time, end_time, summary";
  RETURN_IF_ERROR(GiveUidsIn(connection, "memories", "id", kOfMemory, UidOfMemoryRow));
  RETURN_IF_ERROR(GiveUidsIn(connection, "undo_memories", "step_id", kOfMemory, UidOfMemoryRow));
  RETURN_IF_ERROR(GiveUidsIn(connection, "episodes", "id", kOfEpisode, UidOfEpisodeRow));
  return GiveUidsIn(connection, "undo_episodes", "step_id", kOfEpisode, UidOfEpisodeRow);
}

}  // namespace

absl::Status FillVersion7(Connection& connection) {
  for (
      const char* sql : {
          "INSERT INTO tombstones SELECT agent_id, mark, subject_hash, 0, at_us, 0 FROM marks "
          "WHERE mark IN (0, 1, 2, 3, 16)",
          "DELETE FROM marks WHERE mark IN (0, 1, 2, 3, 16, 17)",
          R"(UPDATE memories SET voice = CASE WHEN source LIKE '%"type":"User"%' THEN 1 ELSE 3 END WHERE tier = 2)",
          "UPDATE memories SET sources = substr(msg_id, 1, 21) WHERE tier <> 2 AND msg_id LIKE 'turn:%#%'",
          // Finding the other memories' sources takes reading, so it is left to the task queue.
          "INSERT INTO tasks (agent_id, kind, subject, state, due_us, failures, last_error) "
          "SELECT DISTINCT agent_id, 'find_sources', '', 'waiting', 0, 0, '' FROM memories WHERE tier = 2",
      }) {
    RETURN_IF_ERROR(connection.Run(sql));
  }
  return GiveUids(connection);
}

}  // namespace remora::storage
