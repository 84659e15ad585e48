#include "index-service/storage/tables/retired_captures.h"

#include "index-service/storage/tables/record_columns.h"

namespace remora::storage {

absl::StatusOr<std::vector<Memory>> RetiredCapturesOf(Connection& connection, const Episode& digest) {
  static const std::string sql =
      SelectRecords<Memory>(
          "WHERE agent_id = $1 AND tier = 2 AND conversation = $2 AND retired_us IS NOT NULL") +
      " UNION ALL " +
      SelectRecords<Memory>(
          "WHERE agent_id = $1 AND tier = 1 AND created_us >= $3 AND by_conversation = $2 AND retired_us IS "
          "NOT NULL");
  return connection.All(sql, {digest.agent, digest.conversation, digest.time()}, ReadRecord<Memory>);
}

absl::StatusOr<bool> RepeatsRetiredTurn(Connection& connection, const Memory& turn) {
  // "tier + 0" keeps the planner off the indexes of tiers.
  ASSIGN_OR_RETURN(
      const int64_t found,
      connection.Number("SELECT 1 FROM memories WHERE agent_id = $1 AND content_hash = $2 AND "
                        "content = $3 AND project_id = $4 AND tier + 0 = 2 AND retired_us IS NOT NULL",
                        {turn.agent, TextHash(turn.content), turn.content, turn.project}));
  return found != 0;
}

}  // namespace remora::storage
