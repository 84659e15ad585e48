#include "index-service/storage/tables/vector_table.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "index-service/storage/read_columns.h"

namespace remora::storage {
namespace {

static_assert(std::endian::native == std::endian::little, "vectors are stored in native byte order");

// The memories that `model` has embedded, in order. Every agent's id is >= "".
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

std::string_view VectorBytes(std::span<const float> vector) {
  return {reinterpret_cast<const char*>(vector.data()), vector.size_bytes()};
}

Vector VectorFromBytes(std::string_view bytes) {
  Vector vector(bytes.size() / sizeof(float));
  if (!vector.empty()) std::memcpy(vector.data(), bytes.data(), vector.size() * sizeof(float));
  return vector;
}

absl::StatusOr<std::vector<ModelTable::Known>> ModelTable::ListKnown() {
  return connection_.All("SELECT id, probe FROM models WHERE probe IS NOT NULL ORDER BY id", {},
                         [](const Row& row) { return Known{row.Integer(0), VectorFromBytes(row.Bytes(1))}; });
}

absl::StatusOr<ModelId> ModelTable::AddKnown(std::string_view name, std::span<const float> probe) {
  ASSIGN_OR_RETURN(const ModelId id, connection_.Insert("INSERT INTO models (name, probe) VALUES ($1, $2)",
                                                        {name, Blob{VectorBytes(probe)}}));
  RETURN_IF_ERROR(Identify(id, id));
  return id;
}

absl::StatusOr<ModelId> ModelTable::AddUnknown() {
  return connection_.Insert("INSERT INTO models (name) VALUES ('')", {});
}

absl::Status ModelTable::Identify(ModelId unknown, ModelId known) {
  return connection_.Run("UPDATE models SET same_as = $2 WHERE id = $1", {unknown, known});
}

absl::Status VectorTable::Put(const LockedAgent& agent, RecordRef record, ModelId model,
                              std::span<const Vector> vectors) {
  RETURN_IF_ERROR(connection_.Run("DELETE FROM vectors WHERE agent_id = $1 AND kind = $2 AND record_id = $3",
                                  {agent.id, record.kind, record.id}));
  for (size_t passage = 0; passage < vectors.size(); ++passage) {
    RETURN_IF_ERROR(connection_.Run(
        "INSERT INTO vectors (agent_id, kind, record_id, passage, model_id, vector) "
        "VALUES ($1, $2, $3, $4, $5, $6)",
        {agent.id, record.kind, record.id, passage, model, Blob{VectorBytes(vectors[passage])}}));
  }
  return ChangeLog(connection_).Note(agent, record);
}

absl::Status VectorTable::DeleteAll(const LockedAgent& agent) {
  return connection_.Run("DELETE FROM vectors WHERE agent_id = $1", {agent.id});
}

absl::StatusOr<std::vector<Vector>> VectorTable::Find(std::string_view agent, RecordRef record,
                                                      ModelId model) {
  ASSIGN_OR_RETURN(auto found, FindBetween(agent, record.kind, record.id, record.id, model));
  return std::move(found[record.id]);
}

absl::StatusOr<std::map<int64_t, std::vector<Vector>>> VectorTable::FindBetween(std::string_view agent,
                                                                                RecordKind kind,
                                                                                int64_t first, int64_t last,
                                                                                ModelId model) {
  std::map<int64_t, std::vector<Vector>> found;
  if (model == kNoModel) return found;
  RETURN_IF_ERROR(connection_.QueryAtOnce(
      "SELECT record_id, vector FROM vectors WHERE agent_id = $1 AND kind = $2 "
      "AND record_id BETWEEN $3 AND $4 AND (SELECT same_as FROM models WHERE id = model_id) = $5 "
      "ORDER BY record_id, passage",
      {agent, kind, first, last, model}, [&](const Row& row) {
        found[row.Integer(0)].push_back(VectorFromBytes(row.Bytes(1)));
        return true;
      }));
  return found;
}

// Each statement may be a round trip, so it names many. The last is filled up, to be the same statement.
absl::StatusOr<std::map<int64_t, std::vector<Vector>>> VectorTable::FindEach(std::string_view agent,
                                                                             std::span<const int64_t> ids,
                                                                             ModelId model) {
  constexpr size_t kAtOnce = 32;
  std::string sql =
      "SELECT record_id, vector FROM vectors WHERE agent_id = $1 AND kind = $2 "
      "AND (SELECT same_as FROM models WHERE id = model_id) = $3 AND record_id IN ($4";
  for (size_t i = 1; i < kAtOnce; ++i) sql += fmt::format(", ${}", i + 4);
  sql += ") ORDER BY record_id, passage";
  std::map<int64_t, std::vector<Vector>> found;
  for (size_t first = 0; first < ids.size() && model != kNoModel; first += kAtOnce) {
    Values arguments = {agent, RecordKind::kMemory, model};
    for (size_t i = first; i < first + kAtOnce; ++i) arguments.emplace_back(ids[std::min(i, ids.size() - 1)]);
    RETURN_IF_ERROR(connection_.QueryAtOnce(sql, arguments, [&](const Row& row) {
      found[row.Integer(0)].push_back(VectorFromBytes(row.Bytes(1)));
      return true;
    }));
  }
  return found;
}

absl::StatusOr<std::string> VectorTable::FindAny(std::string_view agent, RecordRef record) {
  ASSIGN_OR_RETURN(
      auto bytes,
      connection_.First(
          "SELECT vector FROM vectors WHERE agent_id = $1 AND kind = $2 AND record_id = $3 AND passage = 0",
          {agent, record.kind, record.id}, [](const Row& row) { return row.Text(0); }));
  return std::move(bytes).value_or("");
}

absl::StatusOr<std::vector<RecordRef>> VectorTable::LabelledAs(ModelId model) {
  return connection_.All(
      "SELECT kind, record_id FROM vectors WHERE model_id = $1 AND passage = 0 ORDER BY kind, record_id",
      {model}, [](const Row& row) { return row.Ref(0); });
}

absl::StatusOr<std::vector<RecordRef>> VectorTable::Lacking(std::string_view agent, ModelId model) {
  return connection_.All(
      "SELECT kind, id FROM (SELECT 0 AS kind, id FROM memories WHERE agent_id = $1 "
      "UNION ALL SELECT 1, id FROM episodes WHERE agent_id = $1) AS r "
      "WHERE NOT EXISTS (SELECT 1 FROM vectors AS v CROSS JOIN models AS m "
      "WHERE v.agent_id = $1 AND v.kind = r.kind AND v.record_id = r.id AND m.id = v.model_id "
      "AND (m.same_as = $2 OR m.same_as IS NULL))",
      {agent, model}, [](const Row& row) { return row.Ref(0); });
}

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
          SampledMemory& memory = sample.emplace_back();
          std::string_view vector;
          ReadColumns(row, memory.agent, memory.timestamp, vector);
          memory.vector = VectorFromBytes(vector);
          return false;
        }));
  }
  return sample;
}

}  // namespace remora::storage
