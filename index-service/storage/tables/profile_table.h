#pragma once

#include <optional>
#include <vector>

#include "index-service/storage/records.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::storage {

class ProfileTable {
 public:
  explicit ProfileTable(Connection& connection) : connection_(connection) {}

  // Adds the profile, or replaces the one of the same agent and user.
  absl::Status Put(const LockedAgent& agent, const Profile& profile);
  absl::Status Delete(const LockedAgent& agent, std::string_view user);
  absl::StatusOr<int64_t> DeleteAll(const LockedAgent& agent);

  absl::StatusOr<std::optional<Profile>> Find(std::string_view agent, std::string_view user = "");
  // Of one agent or of all, by agent and user.
  absl::StatusOr<std::vector<Profile>> List(const std::optional<std::string>& agent);

 private:
  Connection& connection_;
};

}  // namespace remora::storage
