#include "index-service/storage/tables/change_log.h"

#include "common/os/process.h"

namespace remora::storage {
namespace {

constexpr int64_t kKeptRevisions = 8192;
constexpr int64_t kPruneEvery = 512;

int64_t NewEpoch() { return static_cast<int64_t>(RandomBits() >> 2U | 1U); }

}  // namespace

absl::StatusOr<LockedAgent> ChangeLog::Lock(std::string_view agent) {
  ASSIGN_OR_RETURN(
      const int64_t revision,
      connection_.Number("INSERT INTO agents (agent_id, epoch, revision, log_floor) VALUES ($1, $2, 1, 0) "
                         "ON CONFLICT (agent_id) DO UPDATE SET revision = agents.revision + 1 "
                         "RETURNING revision",
                         {agent, NewEpoch()}));
  if (revision > kKeptRevisions && revision % kPruneEvery == 0) {
    const Values floor = {agent, revision - kKeptRevisions};
    RETURN_IF_ERROR(connection_.Run("DELETE FROM changes WHERE agent_id = $1 AND revision <= $2", floor));
    RETURN_IF_ERROR(connection_.Run("UPDATE agents SET log_floor = $2 WHERE agent_id = $1", floor));
  }
  return LockedAgent{.id = std::string(agent), .revision = revision};
}

absl::StatusOr<std::optional<LockedAgent>> ChangeLog::LockIfPresent(std::string_view agent) {
  ASSIGN_OR_RETURN(const bool present, Hold(agent));
  if (!present) return std::nullopt;
  return Lock(agent);
}

absl::StatusOr<bool> ChangeLog::Hold(std::string_view agent) {
  ASSIGN_OR_RETURN(const int64_t rows,
                   connection_.Change("UPDATE agents SET revision = revision WHERE agent_id = $1", {agent}));
  return rows > 0;
}

absl::Status ChangeLog::Note(const LockedAgent& agent, RecordRef changed) {
  return connection_.Run(
      "INSERT INTO changes (agent_id, revision, kind, record_id) VALUES ($1, $2, $3, $4) "
      "ON CONFLICT DO NOTHING",
      {agent.id, agent.revision, changed.kind, changed.id});
}

absl::Status ChangeLog::NoteMove(const LockedAgent& agent) {
  return connection_.Run("UPDATE agents SET epoch = epoch + 1 WHERE agent_id = $1", {agent.id});
}

absl::Status ChangeLog::RenewEpoch(const LockedAgent& agent) {
  RETURN_IF_ERROR(connection_.Run("DELETE FROM changes WHERE agent_id = $1", {agent.id}));
  return connection_.Run("UPDATE agents SET epoch = $2 WHERE agent_id = $1", {agent.id, NewEpoch()});
}

absl::Status ChangeLog::RenewAllEpochs() {
  ASSIGN_OR_RETURN(const std::vector<std::string> agents, Agents());
  for (const std::string& agent : agents) {
    ASSIGN_OR_RETURN(const LockedAgent locked, Lock(agent));
    RETURN_IF_ERROR(RenewEpoch(locked));
  }
  return absl::OkStatus();
}

absl::Status ChangeLog::Erase(const LockedAgent& agent) {
  RETURN_IF_ERROR(connection_.Run("DELETE FROM changes WHERE agent_id = $1", {agent.id}));
  return connection_.Run("DELETE FROM agents WHERE agent_id = $1", {agent.id});
}

absl::StatusOr<LogPosition> ChangeLog::Position(std::string_view agent) {
  ASSIGN_OR_RETURN(const auto position,
                   connection_.First("SELECT epoch, revision, log_floor FROM agents WHERE agent_id = $1",
                                     {agent}, [](const Row& row) {
                                       return LogPosition{row.Integer(0), row.Integer(1), row.Integer(2)};
                                     }));
  return position.value_or(LogPosition());
}

absl::StatusOr<std::vector<RecordRef>> ChangeLog::ChangedSince(std::string_view agent, int64_t revision) {
  return connection_.All(
      "SELECT DISTINCT kind, record_id FROM changes WHERE agent_id = $1 AND revision > $2 "
      "ORDER BY kind, record_id",
      {agent, revision}, [](const Row& row) { return row.Ref(0); });
}

absl::StatusOr<std::vector<std::string>> ChangeLog::Agents() {
  return connection_.All("SELECT agent_id FROM agents ORDER BY agent_id", {},
                         [](const Row& row) { return row.Text(0); });
}

absl::StatusOr<ChangeLog::Revisions> ChangeLog::AllRevisions(Connection& connection) {
  return connection.All("SELECT agent_id, revision FROM agents ORDER BY agent_id", {},
                        [](const Row& row) { return std::pair(row.Text(0), row.Integer(1)); });
}

}  // namespace remora::storage
