#pragma once

#include "index-service/storage/connection.h"

namespace remora::storage {

// Until when each session has paused its writes.
class PauseTable {
 public:
  explicit PauseTable(Connection& connection) : connection_(connection) {}

  // A time in the past if the session is not paused.
  absl::StatusOr<absl::Time> Until(std::string_view session) {
    ASSIGN_OR_RETURN(const int64_t micros,
                     connection_.Number("SELECT until_us FROM pauses WHERE session = $1", {session}));
    return absl::FromUnixMicros(micros);
  }

  // Also drops the pauses that have ended by `now`, and returns how many are left.
  absl::StatusOr<int64_t> Put(std::string_view session, absl::Time until, absl::Time now) {
    RETURN_IF_ERROR(connection_.Exclude("pauses"));
    RETURN_IF_ERROR(
        connection_.Run("INSERT INTO pauses (session, until_us) VALUES ($1, $2) ON CONFLICT (session) DO "
                        "UPDATE SET until_us = $2",
                        {session, until}));
    RETURN_IF_ERROR(connection_.Run("DELETE FROM pauses WHERE until_us <= $1", {now}));
    return connection_.Number("SELECT count(*) FROM pauses");
  }

 private:
  Connection& connection_;
};

}  // namespace remora::storage
