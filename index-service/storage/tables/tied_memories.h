#pragma once

#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

// The ids of a project's own curated memories that have files and are not retired. Imported commit messages
// are left out: they are history, and there may be tens of thousands.
inline absl::StatusOr<std::vector<int64_t>> TiedMemoryIds(Connection& connection, std::string_view agent,
                                                          std::string_view project) {
  return connection.All(
      "SELECT id FROM memories WHERE agent_id = $1 AND tier = 0 AND project_id = $2 AND files <> '' AND "
      "retired_us IS NULL AND metadata NOT LIKE '%\"commit\":%' ORDER BY created_us",
      {agent, project}, [](const Row& row) { return row.Integer(0); });
}

}  // namespace remora::storage
