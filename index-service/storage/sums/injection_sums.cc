#include "index-service/storage/sums/injection_sums.h"

#include "index-service/storage/tables/injection_table.h"

namespace remora::storage {

absl::StatusOr<std::vector<ConversationCost>> ConversationCosts(Connection& connection,
                                                                std::string_view agent,
                                                                std::string_view project) {
  constexpr std::string_view kInProject =
      "AND conversation IN (SELECT e.conversation FROM episodes AS e WHERE e.agent_id = $1 AND "
      "e.project_id = $5 UNION SELECT i.conversation FROM injections AS i JOIN memories AS m ON m.id = "
      "i.record_id WHERE i.agent_id = $1 AND i.kind = $6 AND m.project_id = $5)";
  return connection.All(fmt::format("SELECT conversation, min(at_us), max(at_us), "
                                    "CAST(sum(CASE WHEN event = $2 THEN tokens ELSE 0 END) AS bigint), "
                                    "CAST(sum(CASE WHEN event = $3 THEN tokens ELSE 0 END) AS bigint), "
                                    "CAST(sum(CASE WHEN event = $4 THEN tokens ELSE 0 END) AS bigint), "
                                    "CAST(sum(CASE WHEN event = $7 THEN tokens ELSE 0 END) AS bigint) "
                                    "FROM injections WHERE agent_id = $1 AND tokens > 0 {} "
                                    "GROUP BY conversation ORDER BY sum(tokens) DESC, conversation",
                                    project.empty() ? "" : kInProject),
                        {agent, kGivenInBriefing, kGivenForPrompt, kGivenForEdit, project,
                         RecordKind::kMemory, kGivenForFailure},
                        [](const Row& row) {
                          return ConversationCost{
                              row.Text(0),
                              row.Time(1),
                              row.Time(2),
                              {row.Integer(3), row.Integer(4), row.Integer(5), row.Integer(6)}};
                        });
}

absl::StatusOr<absl::flat_hash_map<int64_t, MemoryUse>> MemoryUses(Connection& connection,
                                                                   std::string_view agent) {
  absl::flat_hash_map<int64_t, MemoryUse> uses;
  RETURN_IF_ERROR(
      connection.Query("SELECT record_id, count(*) FILTER (WHERE event IN ($3, $4, $5, $7)), "
                       "count(*) FILTER (WHERE event IN ($4, $5, $7)), count(*) FILTER (WHERE event = $6) "
                       "FROM injections WHERE agent_id = $1 AND kind = $2 GROUP BY record_id",
                       {agent, RecordKind::kMemory, kGivenInBriefing, kGivenForPrompt, kGivenForEdit,
                        kCorrectedAgain, kGivenForFailure},
                       [&](const Row& row) {
                         uses[row.Integer(0)] = {row.Integer(1), row.Integer(2), row.Integer(3)};
                         return true;
                       }));
  return uses;
}

}  // namespace remora::storage
