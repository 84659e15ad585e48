// Which turns each run has read. It is kept among the bookmarks, and holds only ids.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "index-service/storage/records.h"
#include "index-service/storage/tables/change_log.h"

namespace remora::distill {

// Whether it was added by a run that has been undone, as opposed to retired after it had held.
inline bool WasUndone(const storage::Memory& lesson) {
  const std::optional<absl::Time>& retired = lesson.traits.validity.retired;
  return lesson.traits.tier == Tier::kCurated && retired && *retired <= lesson.created;
}

struct Stretch {
  int64_t first = 0;  // The ids of its first and last turns.
  int64_t last = 0;
  int64_t run = 0;

  bool Has(int64_t id) const { return first <= id && id <= last; }
};

class Ledger {
 public:
  Ledger(storage::Connection& connection, std::string agent)
      : connection_(connection), agent_(std::move(agent)) {}

  // Whether `run` is one of this agent's, and has not been undone.
  absl::StatusOr<bool> Stands(int64_t run);

  // What the runs that stand have read of a conversation.
  absl::StatusOr<std::vector<Stretch>> Read(const std::string& conversation);

  absl::Status Add(const storage::LockedAgent& owner, const std::string& conversation, const Stretch& stretch,
                   std::span<const int64_t> lessons);

 private:
  absl::Status Append(const storage::LockedAgent& owner, const std::string& name,
                      std::span<const int64_t> numbers);

  storage::Connection& connection_;
  const std::string agent_;
  std::map<int64_t, bool> stands_;
};

}  // namespace remora::distill
