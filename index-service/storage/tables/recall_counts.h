#pragma once

#include <string_view>

#include "index-service/storage/connection.h"

namespace remora::storage {

// Notes that a memory was recalled at `row_time`. No index holds this, so it takes no lock and is not logged.
inline absl::Status CountRecall(Connection& connection, std::string_view agent, int64_t id,
                                std::string_view row_time) {
  return connection.Run(
      "UPDATE memories SET recall_count = recall_count + 1, last_recalled_at = $3 "
      "WHERE agent_id = $1 AND id = $2 AND recall_count < $4",
      {agent, id, row_time, INT64_MAX});
}

}  // namespace remora::storage
