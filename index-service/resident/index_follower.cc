#include "index-service/resident/index_follower.h"

#include <algorithm>

#include "index-service/storage/tables/project_table.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/vectors/embedded_texts.h"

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
void Put(const Kind& record, const std::vector<storage::Vector>& vectors, search::AgentIndex& index) {
  const std::string& text = SearchTextOf(record);
  search::Document document = Describe(record);
  document.ref = record.ref();
  document.text = text;
  document.project = record.project;
  document.channel = record.channel;
  document.vectors.assign(vectors.begin(), vectors.end());
  if (!document.traits.when.empty() && vectors.size() == TextsToEmbed(record).size())
    document.phrases = PhrasesOf(document.traits.when).size();
  document.wants_vector = !vectors.empty() || !TextsToEmbed(record).empty();
  index.Put(document);
}

absl::Status Check(bool keep_going) {
  return keep_going ? absl::OkStatus() : Cancelled("the service is stopping");
}

// Vectors are read for many records at once, as each statement may be a round trip.
template <typename Kind>
absl::Status PutAll(Connection& database, const std::string& agent, ModelId model, search::AgentIndex& index,
                    absl::FunctionRef<bool()> keep_going) {
  constexpr size_t kBatchRecords = 128;
  std::vector<Kind> batch;
  const auto flush = [&]() -> absl::Status {
    if (batch.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(auto vectors, storage::VectorTable(database).FindBetween(
                                       agent, Kind::kKind, batch.front().id, batch.back().id, model));
    for (const Kind& record : std::exchange(batch, {})) Put(record, vectors[record.id], index);
    return Check(keep_going());
  };
  RETURN_IF_ERROR(storage::RecordTable<Kind>(database).ForEach({.agent = agent}, [&](Kind& record) {
    batch.push_back(std::move(record));
    return batch.size() < kBatchRecords ? absl::OkStatus() : flush();
  }));
  return flush();
}

}  // namespace

void AddToIndex(const storage::Memory& memory, const std::vector<storage::Vector>& vectors,
                search::AgentIndex& index) {
  Put(memory, vectors, index);
}

bool IndexFollower::UseIfCurrent(const LogPosition& target, ModelId model,
                                 absl::FunctionRef<void(const search::AgentIndex&)> use) const {
  const absl::ReaderMutexLock lock(&mutex_);
  if (!index_ || !state_.CanFollow(target, model) || state_.revision < target.revision) return false;
  use(*index_);
  return true;
}

absl::Status IndexFollower::Follow(Connection& database, const LogPosition& target, ModelId model,
                                   absl::FunctionRef<bool()> keep_going) {
  const absl::MutexLock lock(&mutex_);
  absl::Status status;
  if (!index_ || !state_.CanFollow(target, model)) status = Load(database, target, model, keep_going);
  if (status.ok() && state_.revision < target.revision) status = CatchUp(database, keep_going);
  if (status.ok() && state_.epoch < target.epoch) status = FollowMoves(database);
  if (!status.ok()) {
    index_.reset();
    return status;
  }
  state_.epoch = std::max(state_.epoch, target.epoch);
  state_.revision = std::max(state_.revision, target.revision);
  index_->Settle();
  return status;
}

absl::Status IndexFollower::Load(Connection& database, const LogPosition& target, ModelId model,
                                 absl::FunctionRef<bool()> keep_going) {
  index_.reset();
  if (std::optional<Snapshots::Loaded> loaded = snapshots_.Load(database, agent_, model)) {
    index_ = std::move(loaded->index);
    state_ = loaded->state;
    unsaved_ = 0;
    return absl::OkStatus();
  }
  search::AgentIndex& index = index_.emplace();
  state_ = {.epoch = target.epoch, .revision = target.revision, .model = model};
  RETURN_IF_ERROR(PutAll<storage::Memory>(database, agent_, model, index, keep_going));
  RETURN_IF_ERROR(PutAll<storage::Episode>(database, agent_, model, index, keep_going));
  unsaved_ = index.size();
  return absl::OkStatus();
}

absl::Status IndexFollower::CatchUp(Connection& database, absl::FunctionRef<bool()> keep_going) {
  ASSIGN_OR_RETURN(const std::vector<RecordRef> changed,
                   storage::ChangeLog(database).ChangedSince(agent_, state_.revision));
  search::AgentIndex& index = *index_;
  const auto put = [&, model = state_.model](const auto& record) -> absl::Status {
    ASSIGN_OR_RETURN(const auto vectors, storage::VectorTable(database).Find(agent_, record.ref(), model));
    Put(record, vectors, index);
    return absl::OkStatus();
  };
  for (const RecordRef ref : changed) {
    RETURN_IF_ERROR(Check(keep_going()));
    ASSIGN_OR_RETURN(const std::optional<absl::Status> outcome, WithRecord(database, agent_, ref, put));
    if (!outcome) index.Remove(ref);
    RETURN_IF_ERROR(outcome.value_or(absl::OkStatus()));
  }
  unsaved_ += changed.size();
  return absl::OkStatus();
}

absl::Status IndexFollower::FollowMoves(Connection& database) {
  search::AgentIndex& index = *index_;
  size_t moved = 0;
  RETURN_IF_ERROR(
      storage::ProjectTable(database, agent_).WalkPlaces([&](RecordRef ref, std::string_view project) {
        if (index.Move(ref, project)) ++moved;
      }));
  unsaved_ += moved;
  return absl::OkStatus();
}

std::optional<IndexFollower::Frozen> IndexFollower::Freeze() {
  const absl::MutexLock lock(&mutex_);
  if (!index_) return std::nullopt;
  unsaved_ = 0;
  return Frozen{search::AgentIndex::Image(*index_), state_};
}

IndexFollower::Size IndexFollower::size() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return index_ ? Size{index_->MemoryBytes(), index_->size(), unsaved_} : Size();
}

}  // namespace remora::memory
