#include "index-service/resident/index_keeper.h"

#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/os/process.h"
#include "index-service/resident/index_follower.h"
#include "index-service/storage/tables/record_filter.h"

namespace remora::memory {
namespace {

using storage::Connection;

// Fewer memories than this are indexed from the database in a few hundredths of a second.
constexpr int64_t kFewestMemories = 2000;

// A snapshot is written again once it lacks this share of the records, which keeps the bytes written in
// proportion to those stored; and at the exit, if it lacks more than a start would notice.
constexpr size_t kMostUnsavedShare = 8;
constexpr size_t kMostUnsavedAtExit = 500;

// After a save, the next waits for this many times as long as it took.
constexpr int kRestFactor = 20;
constexpr absl::Duration kRestAfterFailure = absl::Minutes(1);

// Lets a burst of writes share one pass.
constexpr absl::Duration kDelay = absl::Seconds(1);
// How soon a snapshot is deleted after another host has erased something in it.
constexpr absl::Duration kSharedSweepInterval = absl::Minutes(1);
// The next service waits for this one's lock meanwhile.
constexpr absl::Duration kPatienceAtExit = absl::Seconds(8);

void Log(const absl::Status& status) {
  if (!status.ok()) spdlog::warn("an index's snapshot was not kept up: {}", Message(status));
}

}  // namespace

absl::Status IndexKeeper::Start() {
  if (!database_.IsShared()) {
    ASSIGN_OR_RETURN(seen_, database_.Get(storage::ChangeLog::AllRevisions));
  }
  Log(Sweep());
  thread_ = std::thread(&IndexKeeper::Loop, this);
  return absl::OkStatus();
}

IndexKeeper::~IndexKeeper() {
  give_up_nanos_ = absl::ToUnixNanos(absl::Now() + kPatienceAtExit);
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
  }
  if (thread_.joinable()) thread_.join();
}

void IndexKeeper::Wake() {
  const absl::MutexLock lock(&mutex_);
  woken_ = true;
}

void IndexKeeper::Watch(const std::string& agent) {
  const absl::MutexLock lock(&mutex_);
  watched_.insert(agent);
  woken_ = true;
}

absl::Status IndexKeeper::Sweep() {
  const absl::MutexLock lock(&saving_mutex_);
  return database_.Read([&](Connection& snapshot) { return snapshots_.Sweep(snapshot); });
}

bool IndexKeeper::AwaitWork() {
  const auto roused = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return woken_ || stopping_; };
  const absl::MutexLock lock(&mutex_);
  mutex_.AwaitWithDeadline(absl::Condition(&roused),
                           std::min(next_sweep_, overdue_.empty() ? absl::InfiniteFuture() : resting_until_));
  mutex_.AwaitWithTimeout(absl::Condition(&stopping_), kDelay);
  woken_ = false;
  return !stopping_;
}

void IndexKeeper::Loop() {
  for (bool running = true; running;) {
    running = AwaitWork();
    if (!database_.StillInPlace()) return;
    std::set<std::string> agents = std::exchange(overdue_, {});
    if (!running) agents.merge(unsaved_);
    {
      const absl::MutexLock lock(&mutex_);
      agents.merge(std::exchange(watched_, {}));
    }
    // Of a shared store, a host indexes only what it is asked about.
    if (!database_.IsShared()) Log(AddWritten(agents));
    if (absl::Now() >= next_sweep_) {
      Log(Sweep());
      next_sweep_ = absl::Now() + kSharedSweepInterval;
    }
    for (const std::string& agent : agents) Log(Refresh(agent, !running));
  }
  Log(Sweep());
}

absl::Status IndexKeeper::AddWritten(std::set<std::string>& agents) {
  ASSIGN_OR_RETURN(storage::ChangeLog::Revisions revisions, database_.Get(storage::ChangeLog::AllRevisions));
  std::ranges::sort(seen_);
  for (const auto& entry : revisions) {
    if (!std::ranges::binary_search(seen_, entry)) agents.insert(entry.first);
  }
  seen_ = std::move(revisions);
  return absl::OkStatus();
}

absl::Status IndexKeeper::Refresh(const std::string& agent, bool stopping) {
  unsaved_.erase(agent);
  if (indexes_.WasEvicted(agent)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Need need, CatchUp(agent));
  if (need == Need::kNone) return absl::OkStatus();
  const absl::Time start = absl::Now();
  if (!stopping && (need == Need::kAtExit || start < resting_until_)) {
    (need == Need::kAtExit ? unsaved_ : overdue_).insert(agent);
    return absl::OkStatus();
  }
  absl::Status status = Save(agent);
  ReleaseFreeMemory();
  resting_until_ =
      start + kRestFactor * (absl::Now() - start) + (status.ok() ? absl::ZeroDuration() : kRestAfterFailure);
  return status;
}

absl::StatusOr<std::shared_ptr<IndexFollower>> IndexKeeper::Follow(Connection& snapshot,
                                                                   const std::string& agent) {
  return indexes_.CatchUp(snapshot, agent, vectorizer_.current_model(),
                          [this] { return absl::GetCurrentTimeNanos() < give_up_nanos_; });
}

absl::StatusOr<IndexKeeper::Need> IndexKeeper::CatchUp(const std::string& agent) {
  return database_.Get([&](Connection& snapshot) -> absl::StatusOr<Need> {
    ASSIGN_OR_RETURN(const int64_t memories,
                     storage::CountRecords(snapshot, RecordKind::kMemory, {.agent = agent}, kFewestMemories));
    if (memories < kFewestMemories) return Need::kNone;
    ASSIGN_OR_RETURN(const std::shared_ptr<IndexFollower> follower, Follow(snapshot, agent));
    ASSIGN_OR_RETURN(const bool saved, snapshots_.Has(snapshot, agent));
    const IndexFollower::Size size = follower->size();
    if (!snapshots_.HasRoomFor(size.bytes)) return Need::kNone;
    if (!saved || size.unsaved >= std::max<size_t>(kFewestMemories, size.records / kMostUnsavedShare))
      return Need::kSoon;
    return size.unsaved > kMostUnsavedAtExit ? Need::kAtExit : Need::kNone;
  });
}

// Sealed first and read afterwards: whatever is erased later breaks this seal, and whatever was erased
// earlier is not in the image.
absl::Status IndexKeeper::Save(const std::string& agent) {
  const absl::MutexLock lock(&saving_mutex_);
  ASSIGN_OR_RETURN(const std::optional<std::string> seal,
                   database_.Update([&](Connection& transaction) { return RenewSeal(transaction, agent); }));
  if (!seal) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::shared_ptr<IndexFollower> follower,
                   database_.Get([&](Connection& snapshot) { return Follow(snapshot, agent); }));
  std::optional<IndexFollower::Frozen> frozen = follower->Freeze();
  return frozen ? snapshots_.Save(agent, *seal, frozen->state, std::move(frozen->image)) : absl::OkStatus();
}

}  // namespace remora::memory
