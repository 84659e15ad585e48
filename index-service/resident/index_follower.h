#pragma once

#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <optional>
#include <string>

#include "index-service/resident/snapshots.h"
#include "index-service/search/agent_index.h"
#include "index-service/storage/records.h"

namespace remora::memory {

// Indexes `memory` with its stored vectors.
void AddToIndex(const storage::Memory& memory, const std::vector<storage::Vector>& vectors,
                search::AgentIndex& index);

// One agent's index, and how far along the change log it is. Thread-safe.
class IndexFollower {
 public:
  struct Frozen {
    search::AgentIndex::Image image;
    IndexState state;
  };
  struct Size {
    size_t bytes = 0;
    size_t records = 0;
    size_t unsaved = 0;  // Records that were indexed since its snapshot was.
  };

  IndexFollower(std::string agent, const Snapshots& snapshots)
      : agent_(std::move(agent)), snapshots_(snapshots) {}

  // Calls `use` with the index and returns true, unless it lacks something up to `target`.
  bool UseIfCurrent(const storage::LogPosition& target, storage::ModelId model,
                    absl::FunctionRef<void(const search::AgentIndex&)> use) const;

  // Applies what `database` has logged up to `target`, or loads afresh if the log cannot serve.
  // Cancelled: `keep_going` said no.
  absl::Status Follow(storage::Connection& database, const storage::LogPosition& target,
                      storage::ModelId model, absl::FunctionRef<bool()> keep_going);

  // The index as it is, which counts as saved from now on. nullopt if none is loaded.
  std::optional<Frozen> Freeze();

  Size size() const;

 private:
  absl::Status Load(storage::Connection& database, const storage::LogPosition& target, storage::ModelId model,
                    absl::FunctionRef<bool()> keep_going) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status CatchUp(storage::Connection& database, absl::FunctionRef<bool()> keep_going)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status FollowMoves(storage::Connection& database) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string agent_;
  const Snapshots& snapshots_;
  mutable absl::Mutex mutex_;
  std::optional<search::AgentIndex> index_ ABSL_GUARDED_BY(mutex_);
  IndexState state_ ABSL_GUARDED_BY(mutex_);
  size_t unsaved_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace remora::memory
