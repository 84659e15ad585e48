// SQLite applies whatever log lies beside a database, and corrupts one that the log was not written for. So
// every commit gives the store a new random name for its state, in a row that also has the state before. A
// log then shows, without SQLite's help, which states of which store it can be applied to.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "common/os/held_file.h"
#include "index-service/storage/connection.h"

namespace remora::storage {

// The state of a database that has never been given one.
inline constexpr std::string_view kUnnamedState = "0000000000000000";
// The state of a file that no log can belong to: an empty one, or a backup, whose pages are laid out afresh.
inline constexpr std::string_view kLoglessState = "logless";

// As of the last commit.
absl::StatusOr<std::string> CommittedState(Connection& connection);

// Makes the open transaction lead from the state `previous` to a new one, and returns that.
absl::StatusOr<std::string> NameNextState(Connection& transaction, std::string_view previous);

// The state of the database file alone.
absl::StatusOr<std::string> StateOfFile(const HeldFile& file);

struct LogContents {
  std::set<std::string> states;  // Those that it leads from and to. None if another program wrote it.
  int64_t pages = 0;
  int64_t bytes = 0;  // The rest of the file is left over from earlier use.
};

// A log that is missing has no pages.
absl::StatusOr<LogContents> ReadLog(const std::filesystem::path& log);

}  // namespace remora::storage
