#include "index-service/storage/sums/summaries.h"

#include "index-service/storage/read_columns.h"

namespace remora::storage {
namespace {

constexpr std::string_view kInScope = "agent_id = $1 AND project_id IN (coalesce($2, project_id), '')";

}  // namespace

absl::Status WalkOutlines(Connection& connection, std::string_view agent,
                          absl::FunctionRef<void(const Outline&)> visit) {
  return connection.Query(
      "SELECT tier, created_us, project_id, memory_kind, tags, 0 FROM memories "
      "WHERE agent_id = $1 AND retired_us IS NULL AND voice < 5 "
      "UNION ALL SELECT NULL, created_us, project_id, '', '', CASE WHEN conversation = '' THEN 0 ELSE 1 END "
      "FROM episodes WHERE agent_id = $1",
      {agent}, [&](const Row& row) {
        Outline outline;
        ReadColumns(row, outline.tier, outline.created, outline.project, outline.kind, outline.tags,
                    outline.is_digest);
        visit(outline);
        return true;
      });
}

absl::StatusOr<int64_t> GraphTables::CountEntities() {
  return connection_.Number(fmt::format("SELECT count(*) FROM entities WHERE {}", kInScope),
                            {agent_, project_});
}

absl::StatusOr<std::vector<GraphEntity>> GraphTables::BestConnected(int64_t limit) {
  return connection_.All(
      fmt::format(
          "SELECT id, (SELECT spelling FROM entity_names AS n WHERE entity_id = c.id ORDER BY n.id LIMIT 1), "
          "mentioned FROM (SELECT id, "
          "(SELECT count(*) FROM mentions WHERE agent_id = $1 AND entity_id = e.id) AS mentioned, "
          "(SELECT count(*) FROM relations WHERE {0} AND subject_kind = 2 AND subject_id = e.id) + "
          "(SELECT count(*) FROM relations WHERE {0} AND object_kind = 2 AND object_id = e.id) AS related "
          "FROM entities AS e WHERE {0}) AS c ORDER BY mentioned + related DESC, id LIMIT $3",
          kInScope),
      {agent_, project_, limit},
      [](const Row& row) { return GraphEntity{row.Integer(0), row.Text(1), row.Integer(2)}; });
}

absl::Status GraphTables::WalkRelations(Visitor<GraphRelation> visit) {
  return connection_.Query(
      fmt::format(
          "SELECT DISTINCT subject_id, predicate, object_id FROM relations WHERE {} AND subject_kind = 2 "
          "AND object_kind = 2 ORDER BY 1, 2, 3",
          kInScope),
      {agent_, project_},
      [&](const Row& row) { return visit({row.Integer(0), row.Text(1), row.Integer(2)}); });
}

}  // namespace remora::storage
