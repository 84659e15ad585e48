#include "index-service/storage/tables/tombstone_table.h"

namespace remora::storage {
namespace {

Tombstone ReadTombstone(const Row& row) {
  return {static_cast<Tombstone::Kind>(row.Integer(0)), row.Integer(1), row.Integer(2), row.Time(3),
          row.Integer(4)};
}

}  // namespace

absl::StatusOr<bool> TombstoneTable::Put(const Tombstone& tombstone) {
  ASSIGN_OR_RETURN(
      const int64_t changed,
      connection_.Change(
          "INSERT INTO tombstones (agent_id, kind, subject, scope, at_us, extent) "
          "VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (agent_id, kind, subject, scope) DO UPDATE "
          "SET at_us = $5, extent = $6 WHERE tombstones.at_us < $5 OR tombstones.extent > $6",
          {agent_, static_cast<int>(tombstone.kind), tombstone.subject, tombstone.scope, tombstone.at,
           tombstone.extent}));
  return changed > 0;
}

absl::StatusOr<std::vector<Tombstone>> TombstoneTable::Find(Kind kind, int64_t subject) {
  return connection_.All(
      "SELECT kind, subject, scope, at_us, extent FROM tombstones "
      "WHERE agent_id = $1 AND kind = $2 AND subject = $3 ORDER BY scope",
      {agent_, static_cast<int>(kind), subject}, ReadTombstone);
}

absl::StatusOr<std::optional<absl::Time>> TombstoneTable::TimeOf(Kind kind, std::string_view name) {
  ASSIGN_OR_RETURN(const std::vector<Tombstone> found, Find(kind, Tombstone::Hash(name)));
  return found.empty() ? std::nullopt : std::optional(found.front().at);
}

absl::StatusOr<std::vector<Tombstone>> TombstoneTable::List(Kind first, Kind last) {
  return connection_.All(
      "SELECT kind, subject, scope, at_us, extent FROM tombstones "
      "WHERE agent_id = $1 AND kind BETWEEN $2 AND $3 ORDER BY kind, subject, scope",
      {agent_, static_cast<int>(first), static_cast<int>(last)}, ReadTombstone);
}

absl::Status TombstoneTable::Move(std::string_view from, std::string_view to) {
  const int64_t old = Tombstone::Hash(from);
  ASSIGN_OR_RETURN(const std::vector<Tombstone> tombstones, List(Kind::kProject, Kind::kProjectResumed));
  // The old ones stay, for what still arrives under the old name.
  for (Tombstone moved : tombstones) {
    const bool names_project = moved.kind == Kind::kProject || moved.kind == Kind::kProjectPause ||
                               moved.kind == Kind::kProjectResumed;
    int64_t& project = names_project ? moved.subject : moved.scope;
    if (project != old) continue;
    project = Tombstone::Hash(to);
    RETURN_IF_ERROR(Put(moved).status());
  }
  return absl::OkStatus();
}

absl::Status TombstoneTable::DeleteAll() {
  return connection_.Run("DELETE FROM tombstones WHERE agent_id = $1", {agent_});
}

absl::StatusOr<std::vector<std::string>> TombstoneTable::Agents(Connection& connection) {
  return connection.All("SELECT DISTINCT agent_id FROM tombstones ORDER BY agent_id", {},
                        [](const Row& row) { return row.Text(0); });
}

absl::StatusOr<bool> TombstoneTable::AnyAfter(Connection& connection, absl::Time time) {
  ASSIGN_OR_RETURN(const int64_t found,
                   connection.Number("SELECT 1 FROM tombstones WHERE at_us > $1 AND kind IN (3, 9)", {time}));
  return found != 0;
}

absl::Status TombstoneTable::Backdate(Connection& connection, absl::Time time, absl::Time to) {
  return connection.Run("UPDATE tombstones SET at_us = $2 WHERE at_us > $1 AND kind IN (3, 9)", {time, to});
}

}  // namespace remora::storage
