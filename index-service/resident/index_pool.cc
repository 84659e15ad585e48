#include "index-service/resident/index_pool.h"

#include <algorithm>

#include "index-service/resident/index_follower.h"

namespace remora::memory {

using storage::Connection;
using storage::LogPosition;
using storage::ModelId;

absl::Status IndexPool::With(Connection& snapshot, const std::string& agent, ModelId model,
                             absl::FunctionRef<absl::Status(const search::AgentIndex&)> use) {
  ASSIGN_OR_RETURN(const LogPosition position, storage::ChangeLog(snapshot).Position(agent));
  if (position.epoch == 0) return use(search::AgentIndex());  // An unknown agent takes no memory.
  const std::shared_ptr<IndexFollower> follower = FollowerOf(agent, /*is_use=*/true);
  absl::Status status;
  // A search holds no writer's lock, so another caller may load another model or epoch before it starts.
  while (!follower->UseIfCurrent(position, model,
                                 [&](const search::AgentIndex& index) { status = use(index); })) {
    RETURN_IF_ERROR(follower->Follow(snapshot, position, model, [] { return true; }));
    Account(agent, follower->size().bytes);
    on_change_(agent);
  }
  return status;
}

absl::StatusOr<std::shared_ptr<IndexFollower>> IndexPool::CatchUp(Connection& snapshot,
                                                                  const std::string& agent, ModelId model,
                                                                  absl::FunctionRef<bool()> keep_going) {
  ASSIGN_OR_RETURN(const LogPosition position, storage::ChangeLog(snapshot).Position(agent));
  std::shared_ptr<IndexFollower> follower = FollowerOf(agent, /*is_use=*/false);
  if (follower->UseIfCurrent(position, model, [](const search::AgentIndex& /*index*/) {})) return follower;
  RETURN_IF_ERROR(follower->Follow(snapshot, position, model, keep_going));
  Account(agent, follower->size().bytes);
  return follower;
}

void IndexPool::Unload(const std::string& agent) {
  const absl::MutexLock lock(&mutex_);
  slots_.erase(agent);
  evicted_.erase(agent);
}

bool IndexPool::Holds(const std::string& agent) const {
  const absl::MutexLock lock(&mutex_);
  return slots_.contains(agent);
}

size_t IndexPool::resident_bytes() const {
  const absl::MutexLock lock(&mutex_);
  return TotalBytes();
}

size_t IndexPool::TotalBytes() const {
  size_t total = 0;
  for (const auto& [agent, slot] : slots_) total += slot.bytes;
  return total;
}

size_t IndexPool::resident_agents() const {
  const absl::MutexLock lock(&mutex_);
  return slots_.size();
}

bool IndexPool::WasEvicted(const std::string& agent) const {
  const absl::MutexLock lock(&mutex_);
  return evicted_.contains(agent);
}

std::shared_ptr<IndexFollower> IndexPool::FollowerOf(const std::string& agent, bool is_use) {
  const absl::MutexLock lock(&mutex_);
  Slot& slot = slots_[agent];
  if (slot.follower == nullptr) slot.follower = std::make_shared<IndexFollower>(agent, snapshots_);
  if (is_use) {
    slot.last_use = ++uses_;
    evicted_.erase(agent);
  }
  return slot.follower;
}

void IndexPool::Account(const std::string& agent, size_t bytes) {
  const absl::MutexLock lock(&mutex_);
  if (const auto slot = slots_.find(agent); slot != slots_.end()) slot->second.bytes = bytes;
  size_t total = TotalBytes();
  while (total > budget_bytes_ && slots_.size() > 1) {
    const auto oldest =
        std::ranges::min_element(slots_, {}, [](const auto& entry) { return entry.second.last_use; });
    total -= oldest->second.bytes;
    evicted_.insert(oldest->first);
    slots_.erase(oldest);
  }
}

}  // namespace remora::memory
