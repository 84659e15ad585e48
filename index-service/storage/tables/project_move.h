#pragma once

#include "index-service/storage/tables/change_log.h"

namespace remora::storage {

// Gives every row of `agent` in the project `from` to the project `to`.
inline absl::Status MoveProject(Connection& connection, const LockedAgent& agent, std::string_view from,
                                std::string_view to) {
  int64_t moved = 0;
  for (const char* table : {"memories", "episodes", "entities", "relations", "undo_memories", "undo_episodes",
                            "undo_relations"}) {
    ASSIGN_OR_RETURN(
        const int64_t rows,
        connection.Change(
            fmt::format("UPDATE {} SET project_id = $3 WHERE agent_id = $1 AND project_id = $2", table),
            {agent.id, from, to}));
    moved += rows;
  }
  return moved == 0 ? absl::OkStatus() : ChangeLog(connection).RenewEpoch(agent);
}

}  // namespace remora::storage
