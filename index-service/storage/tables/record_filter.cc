#include "index-service/storage/tables/record_filter.h"

#include "index-service/storage/records.h"

namespace remora::storage {

std::string RecordFilter::Where() const {
  std::string sql = "WHERE TRUE";
  if (agent) sql += " AND agent_id = $1";
  if (project) sql += " AND project_id IN ($2, '')";
  if (!channel.empty()) sql += " AND channel IN ($3, '')";
  if (older_than) sql += " AND (created_us, id) < ($4, $5)";
  if (newer_than) sql += " AND (created_us, id) > ($6, $7)";
  // A partial index is only used for a literal value, not for a placeholder.
  if (tier) sql += fmt::format(" AND tier = {}", static_cast<int>(*tier));
  if (!kind.empty()) sql += " AND memory_kind = $8";
  if (!shelf.empty()) sql += " AND shelf = $9 AND shelf <> ''";
  if (!conversation.empty()) sql += " AND conversation = $10";
  if (work) sql += fmt::format(" AND voice {} {}", *work ? ">=" : "<", static_cast<int>(Voice::kWork));
  if (!containing.empty()) sql += " AND content LIKE $11";
  return sql;
}

std::string_view RecordFilter::OrderBy() const {
  if (order == Order::kOldestFirst) return "ORDER BY created_us, id";
  return order == Order::kById ? "ORDER BY id" : "ORDER BY created_us DESC, id DESC";
}

Values RecordFilter::arguments() const {
  const Cursor older = older_than.value_or(Cursor());
  const Cursor newer = newer_than.value_or(Cursor());
  return {agent,    project, channel, older.created, older.id,  newer.created,
          newer.id, kind,    shelf,   conversation,  containing};
}

std::string InOrder(std::span<const std::string> fragments) {
  std::string pattern = "%";
  for (const std::string& fragment : fragments) pattern.append(fragment).append("%");
  return pattern;
}

absl::StatusOr<int64_t> CountRecords(Connection& connection, RecordKind kind, const RecordFilter& filter,
                                     int64_t at_most) {
  Values arguments = filter.arguments();
  arguments.emplace_back(at_most);
  return connection.Number(fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} {} LIMIT $12) AS found",
                                       TableOf(kind), filter.Where()),
                           arguments);
}

}  // namespace remora::storage
