#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <functional>
#include <memory>
#include <string>

#include "index-service/storage/tables/vector_table.h"

namespace remora::search {
class AgentIndex;
}  // namespace remora::search

namespace remora::memory {

class IndexFollower;
class Snapshots;

// The agents' resident indexes. Each loads on first use, follows the change log from then on, and leaves
// when others need the memory. Derived data only: losing one costs time, never a memory. Thread-safe.
class IndexPool {
 public:
  // `on_change` is told the agent whenever a caller of With has had to load or advance its index.
  IndexPool(size_t budget_bytes, const Snapshots& snapshots,
            std::function<void(const std::string&)> on_change)
      : budget_bytes_(budget_bytes), snapshots_(snapshots), on_change_(std::move(on_change)) {}

  // Calls `use` with `agent`'s index over the vectors of `model`. The index holds everything that
  // `snapshot` does, and may already hold later changes.
  absl::Status With(storage::Connection& snapshot, const std::string& agent, storage::ModelId model,
                    absl::FunctionRef<absl::Status(const search::AgentIndex&)> use);

  // Does what With would have to do first, without counting as a use. Cancelled: `keep_going` said no.
  absl::StatusOr<std::shared_ptr<IndexFollower>> CatchUp(storage::Connection& snapshot,
                                                         const std::string& agent, storage::ModelId model,
                                                         absl::FunctionRef<bool()> keep_going);

  void Unload(const std::string& agent);

  bool Holds(const std::string& agent) const;
  // Whether the index was evicted to make room for others, and has not been used since.
  bool WasEvicted(const std::string& agent) const;
  size_t resident_agents() const;
  size_t resident_bytes() const;

 private:
  struct Slot {
    std::shared_ptr<IndexFollower> follower;
    size_t bytes = 0;
    uint64_t last_use = 0;
  };

  std::shared_ptr<IndexFollower> FollowerOf(const std::string& agent, bool is_use);
  size_t TotalBytes() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  // Records an index's new size, and unloads others until all fit the budget.
  void Account(const std::string& agent, size_t bytes);

  const size_t budget_bytes_;
  const Snapshots& snapshots_;
  const std::function<void(const std::string&)> on_change_;
  mutable absl::Mutex mutex_;
  absl::flat_hash_map<std::string, Slot> slots_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_set<std::string> evicted_ ABSL_GUARDED_BY(mutex_);
  uint64_t uses_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace remora::memory
