#include "index-service/storage/tables/vector_sample.h"

#include <algorithm>

namespace remora::storage {
namespace {

absl::StatusOr<std::vector<int64_t>> EmbeddedIds(Connection& connection, std::string_view agent,
                                                 ModelId model) {
  const std::string sql = fmt::format(
      "SELECT record_id FROM vectors CROSS JOIN models WHERE agent_id {} $1 AND kind = $2 AND passage = 0 "
      "AND models.id = model_id AND same_as = $3 ORDER BY record_id",
      agent.empty() ? ">=" : "=");
  return connection.All(sql, {agent, RecordKind::kMemory, model},
                        [](const Row& row) { return row.Integer(0); });
}

}  // namespace

absl::StatusOr<std::vector<SampledMemory>> SampleMemories(Connection& connection, std::string_view agent,
                                                          ModelId model, size_t count, Sampling sampling) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> ids, EmbeddedIds(connection, agent, model));
  count = std::min(count, ids.size());
  std::vector<SampledMemory> sample;
  for (size_t i = 0; i < count; ++i) {
    const int64_t id = ids[sampling == Sampling::kLatest ? ids.size() - count + i : i * ids.size() / count];
    RETURN_IF_ERROR(connection.QueryAtOnce(
        "SELECT m.agent_id, m.timestamp, v.vector FROM memories AS m CROSS JOIN vectors AS v WHERE m.id = $1 "
        "AND v.agent_id = m.agent_id AND v.kind = $2 AND v.record_id = m.id AND v.passage = 0",
        {id, RecordKind::kMemory}, [&](const Row& row) {
          sample.push_back({row.Text(0), row.Text(1), VectorFromBytes(row.Bytes(2))});
          return false;
        }));
  }
  return sample;
}

}  // namespace remora::storage
