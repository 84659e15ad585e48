#pragma once

#include <optional>
#include <string>

#include "index-service/storage/connection.h"

namespace remora::storage {

// The agent's chosen recall precision, as the text of its beta: 0.5 is lenient, 1 balanced, 2 strict.
inline constexpr std::string_view kBetaSetting = "beta";

// Named values that belong to one agent. The agent "" holds those of the whole store.
class AgentSettings {
 public:
  explicit AgentSettings(Connection& connection) : connection_(connection) {}

  absl::StatusOr<std::optional<std::string>> Find(std::string_view agent, std::string_view name) {
    return connection_.First("SELECT value FROM agent_settings WHERE agent_id = $1 AND name = $2",
                             {agent, name}, [](const Row& row) { return row.Text(0); });
  }

  absl::Status Put(std::string_view agent, std::string_view name, std::string_view value) {
    return connection_.Run(
        "INSERT INTO agent_settings (agent_id, name, value) VALUES ($1, $2, $3) "
        "ON CONFLICT (agent_id, name) DO UPDATE SET value = $3",
        {agent, name, value});
  }

  absl::Status Delete(std::string_view agent, std::string_view name) {
    return connection_.Run("DELETE FROM agent_settings WHERE agent_id = $1 AND name = $2", {agent, name});
  }

  absl::Status DeleteAll(std::string_view agent) {
    return connection_.Run("DELETE FROM agent_settings WHERE agent_id = $1", {agent});
  }

 private:
  Connection& connection_;
};

}  // namespace remora::storage
