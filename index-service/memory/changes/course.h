// The course of a captured conversation: what was asked, what came of it, and where the work stands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/record_filter.h"
#include "index-service/text/work/progress.h"

namespace remora::memory {

// A request, with the exchanges after it that only approve it, finish it off or say thanks.
struct Task {
  storage::Memory prompt;
  std::string request;  // The person's own words.
  bool is_substantial = false;
  bool objects = false;  // To the reply before it.
  std::string result;    // Of the exchange that did most. Empty if the user objected to that.
  int work = 0;          // Edits and commands.
};

struct Course {
  std::optional<storage::Memory> first;  // Turns. Both are set, or neither.
  std::optional<storage::Memory> last;
  std::vector<Task> tasks;  // A script's count only in a conversation that has no others.
  bool is_scripted = false;
  work::Progress progress;
  std::optional<storage::Memory> last_work;
};

// Of a long conversation, it reads the opening and the last few hundred of `rows`.
absl::StatusOr<Course> ReadCourse(storage::Connection& connection, storage::RecordFilter rows);

}  // namespace remora::memory
