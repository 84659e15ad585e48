#include "index-service/storage/tables/profile_table.h"

#include "index-service/storage/read_columns.h"

namespace remora::storage {
namespace {

std::string SelectProfiles(std::string_view where) {
  return fmt::format(
      "SELECT agent_id, user_id, project_id, content, updated_at FROM profiles {} ORDER BY agent_id, user_id",
      where);
}

Profile ReadProfile(const Row& row) {
  Profile profile;
  ReadColumns(row, profile.agent, profile.user, profile.project, profile.content, profile.updated_at);
  return profile;
}

}  // namespace

absl::Status ProfileTable::Put(const LockedAgent& agent, const Profile& profile) {
  return connection_.Run(
      "INSERT INTO profiles (agent_id, user_id, project_id, content, updated_at) VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (agent_id, user_id) DO UPDATE SET project_id = $3, content = $4, updated_at = $5",
      {agent.id, profile.user, profile.project, profile.content, profile.updated_at});
}

absl::Status ProfileTable::Delete(const LockedAgent& agent, std::string_view user) {
  return connection_.Run("DELETE FROM profiles WHERE agent_id = $1 AND user_id = $2", {agent.id, user});
}

absl::StatusOr<int64_t> ProfileTable::DeleteAll(const LockedAgent& agent) {
  return connection_.Change("DELETE FROM profiles WHERE agent_id = $1", {agent.id});
}

absl::StatusOr<std::optional<Profile>> ProfileTable::Find(std::string_view agent, std::string_view user) {
  return connection_.First(SelectProfiles("WHERE agent_id = $1 AND user_id = $2"), {agent, user},
                           ReadProfile);
}

absl::StatusOr<std::vector<Profile>> ProfileTable::List(const std::optional<std::string>& agent) {
  return connection_.All(SelectProfiles(agent ? "WHERE agent_id = $1" : ""), {agent}, ReadProfile);
}

}  // namespace remora::storage
