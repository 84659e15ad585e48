#pragma once

#include <optional>

#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"

namespace remora::briefing {

// What follows a turn: the agent's last reply before the user speaks again, and what they then say.
struct Sequel {
  std::optional<storage::Memory> reply;
  bool objects = false;
  std::string rule;  // If they do so only by stating one.
};

absl::StatusOr<Sequel> SequelOf(storage::Connection& snapshot, const storage::Memory& turn);

}  // namespace remora::briefing
