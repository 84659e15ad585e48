#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <string>

#include "index-service/storage/vector_table.h"

namespace remora::search {
class AgentIndex;
}  // namespace remora::search

namespace remora::memory {

// The agents' resident indexes. Each loads on first use, follows the change log from then on, and leaves
// when others need the memory. Derived data only: losing one costs time, never a memory. Thread-safe.
class IndexPool {
 public:
  explicit IndexPool(size_t budget_bytes) : budget_bytes_(budget_bytes) {}

  // Calls `use` with `agent`'s index over the vectors of `model`. The index holds everything that
  // `snapshot` does, and may already hold later changes.
  absl::Status With(storage::Connection& snapshot, const std::string& agent, storage::ModelId model,
                    absl::FunctionRef<absl::Status(const search::AgentIndex&)> use);

  void Unload(const std::string& agent);

  size_t resident_agents() const;

 private:
  class Follower;
  struct Slot {
    std::shared_ptr<Follower> follower;
    size_t bytes = 0;
    uint64_t last_use = 0;
  };

  std::shared_ptr<Follower> Touch(const std::string& agent);
  // Records an index's new size, and unloads others until all fit the budget.
  void Account(const std::string& agent, size_t bytes);

  const size_t budget_bytes_;
  mutable absl::Mutex mutex_;
  absl::flat_hash_map<std::string, Slot> slots_ ABSL_GUARDED_BY(mutex_);
  uint64_t uses_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace remora::memory
