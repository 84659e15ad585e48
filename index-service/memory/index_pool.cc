#include "index-service/memory/index_pool.h"

#include <algorithm>

#include "index-service/memory/record_text.h"
#include "index-service/search/agent_index.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::LogPosition;
using storage::ModelId;

search::Document Describe(const storage::Memory& memory) {
  return {.source_id = memory.source_id,
          .speaker = memory.speaker,
          .conversation = memory.conversation,
          .time = memory.time(),
          .traits = memory.traits};
}

search::Document Describe(const storage::Episode& episode) {
  return {.time = episode.time(), .traits = {.tier = episode.is_digest() ? Tier::kTurn : Tier::kCurated}};
}

template <typename Kind>
absl::Status Put(Connection& snapshot, const Kind& record, ModelId model, search::AgentIndex& index) {
  ASSIGN_OR_RETURN(const auto vectors,
                   storage::VectorTable(snapshot).Find(record.agent, record.ref(), model));
  const std::string& text = SearchTextOf(record);
  search::Document document = Describe(record);
  document.ref = record.ref();
  document.text = text;
  document.project = record.project;
  document.channel = record.channel;
  document.vectors.assign(vectors.begin(), vectors.end());
  index.Put(document);
  return absl::OkStatus();
}

}  // namespace

// One agent's index, and how far along the log it is.
class IndexPool::Follower {
 public:
  // Sets `bytes` if the index changed.
  absl::Status With(Connection& snapshot, const std::string& agent, LogPosition target, ModelId model,
                    absl::FunctionRef<absl::Status(const search::AgentIndex&)> use, size_t& bytes) {
    {
      const absl::ReaderMutexLock lock(&mutex_);
      if (Follows(target, model) && revision_ >= target.revision) return use(*index_);
    }
    const absl::MutexLock lock(&mutex_);
    absl::Status status = Follows(target, model) ? CatchUp(snapshot, agent) : Load(snapshot, agent, model);
    if (!status.ok()) {
      index_.reset();
      return status;
    }
    epoch_ = target.epoch;
    revision_ = std::max(revision_, target.revision);
    bytes = index_->MemoryBytes();
    return use(*index_);
  }

 private:
  bool Follows(LogPosition target, ModelId model) const ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return index_ != nullptr && epoch_ == target.epoch && model_ == model && revision_ >= target.floor;
  }

  absl::Status Load(Connection& snapshot, const std::string& agent, ModelId model)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    index_ = std::make_unique<search::AgentIndex>();
    model_ = model;
    revision_ = 0;
    search::AgentIndex& index = *index_;
    const auto put = [&](const auto& record) { return Put(snapshot, record, model, index); };
    RETURN_IF_ERROR(storage::MemoryTable(snapshot).ForEach({.agent = agent}, put));
    return storage::EpisodeTable(snapshot).ForEach({.agent = agent}, put);
  }

  absl::Status CatchUp(Connection& snapshot, const std::string& agent) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    ASSIGN_OR_RETURN(const std::vector<RecordRef> changed,
                     storage::ChangeLog(snapshot).ChangedSince(agent, revision_));
    search::AgentIndex& index = *index_;
    const auto put = [&, model = model_](const auto& record) { return Put(snapshot, record, model, index); };
    for (const RecordRef ref : changed) {
      ASSIGN_OR_RETURN(const std::optional<absl::Status> outcome, WithRecord(snapshot, agent, ref, put));
      if (!outcome) index.Remove(ref);
      RETURN_IF_ERROR(outcome.value_or(absl::OkStatus()));
    }
    return absl::OkStatus();
  }

  absl::Mutex mutex_;
  std::unique_ptr<search::AgentIndex> index_ ABSL_GUARDED_BY(mutex_);
  int64_t epoch_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t revision_ ABSL_GUARDED_BY(mutex_) = 0;
  ModelId model_ ABSL_GUARDED_BY(mutex_) = storage::kNoModel;
};

absl::Status IndexPool::With(Connection& snapshot, const std::string& agent, ModelId model,
                             absl::FunctionRef<absl::Status(const search::AgentIndex&)> use) {
  ASSIGN_OR_RETURN(const LogPosition position, storage::ChangeLog(snapshot).Position(agent));
  if (position.epoch == 0) return use(search::AgentIndex());  // Asking about strangers must cost no memory.
  size_t bytes = 0;
  absl::Status status = Touch(agent)->With(snapshot, agent, position, model, use, bytes);
  if (bytes > 0) Account(agent, bytes);
  return status;
}

void IndexPool::Unload(const std::string& agent) {
  const absl::MutexLock lock(&mutex_);
  slots_.erase(agent);
}

size_t IndexPool::resident_agents() const {
  const absl::MutexLock lock(&mutex_);
  return slots_.size();
}

std::shared_ptr<IndexPool::Follower> IndexPool::Touch(const std::string& agent) {
  const absl::MutexLock lock(&mutex_);
  Slot& slot = slots_[agent];
  if (slot.follower == nullptr) slot.follower = std::make_shared<Follower>();
  slot.last_use = ++uses_;
  return slot.follower;
}

void IndexPool::Account(const std::string& agent, size_t bytes) {
  const absl::MutexLock lock(&mutex_);
  if (const auto slot = slots_.find(agent); slot != slots_.end()) slot->second.bytes = bytes;
  size_t total = 0;
  for (const auto& [name, slot] : slots_) total += slot.bytes;
  while (total > budget_bytes_ && slots_.size() > 1) {
    const auto oldest =
        std::ranges::min_element(slots_, {}, [](const auto& entry) { return entry.second.last_use; });
    total -= oldest->second.bytes;
    slots_.erase(oldest);
  }
}

}  // namespace remora::memory
