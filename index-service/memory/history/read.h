// Reads one captured conversation in order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/record_filter.h"

namespace remora::history {

struct Named {
  // If the user has deleted it, the id is 0, the summary is empty, and the rest comes from the turns.
  storage::Episode digest;
  std::optional<storage::Cursor> before;  // Just before the row that was named, if one was.
};

// `name` is a conversation's id, a start of it that no other has, or a ref: of its digest, of one of its
// rows, or of what was stored in it. NotFound if there is none; InvalidArgument if there are several.
absl::StatusOr<Named> Find(storage::Connection& snapshot, const std::string& agent, const std::string& name);

// "user", "pasted", "script", "agent", "work" or "fix".
std::string_view SpeakerOf(const storage::Memory& row);

// Whether `row` was marked wrong, or says what a memory no longer does.
absl::StatusOr<bool> IsOutdated(memory::Core& core, storage::Connection& snapshot,
                                const storage::Memory& row);

struct Said {
  storage::Memory row;
  bool continues = false;  // The long turn before it.
  bool outdated = false;
};

struct Reading {
  storage::Episode digest;  // As in Named.
  std::vector<Said> rows;
  std::string next_cursor;  // Empty if there are no more.
};

// From its start, or from `cursor`. A page ends early if its rows are long.
absl::StatusOr<Reading> Read(memory::Core& core, const std::string& agent, const std::string& name,
                             size_t limit, const std::string& cursor);

}  // namespace remora::history
