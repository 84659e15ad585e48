#pragma once

#include <absl/synchronization/mutex.h>

#include <atomic>
#include <set>
#include <string>
#include <thread>

#include "index-service/resident/index_pool.h"
#include "index-service/storage/database.h"
#include "index-service/storage/tables/change_log.h"
#include "index-service/vectors/vectorizer.h"

namespace remora::memory {

// Indexes what is written to large agents in the background, so that a recall after an import need not, and
// keeps their snapshots fresh. Its thread sleeps while nothing changes. A failure is only logged: it costs
// time at the next start, and nothing else. Thread-safe.
class IndexKeeper {
 public:
  IndexKeeper(storage::Database& database, IndexPool& indexes, const Snapshots& snapshots,
              const Vectorizer& vectorizer)
      : database_(database), indexes_(indexes), snapshots_(snapshots), vectorizer_(vectorizer) {}
  // Saves what is worth saving first, unless indexing it takes too long.
  ~IndexKeeper();
  IndexKeeper(const IndexKeeper&) = delete;
  IndexKeeper& operator=(const IndexKeeper&) = delete;

  absl::Status Start();

  // Call after a commit.
  void Wake();
  // Checks an agent's index even if nothing was written.
  void Watch(const std::string& agent);

  // Deletes the snapshots that may hold erased records, and any others that are of no more use.
  absl::Status Sweep();

 private:
  enum class Need : uint8_t { kNone, kAtExit, kSoon };

  void Loop();
  // Returns false once it is time to stop.
  bool AwaitWork();
  absl::Status AddWritten(std::set<std::string>& agents);
  absl::Status Refresh(const std::string& agent, bool stopping);
  absl::StatusOr<Need> CatchUp(const std::string& agent);
  absl::Status Save(const std::string& agent);
  absl::StatusOr<std::shared_ptr<IndexFollower>> Follow(storage::Connection& snapshot,
                                                        const std::string& agent);

  storage::Database& database_;
  IndexPool& indexes_;
  const Snapshots& snapshots_;
  const Vectorizer& vectorizer_;

  // Only the thread uses these.
  storage::ChangeLog::Revisions seen_;
  std::set<std::string> unsaved_;  // To be saved at the exit, if not before.
  std::set<std::string> overdue_;  // To be saved once the rest is over.
  absl::Time resting_until_ = absl::InfinitePast();
  absl::Time next_sweep_ = database_.IsShared() ? absl::InfinitePast() : absl::InfiniteFuture();

  // Held from sealing a snapshot to saving it, so that a sweep cannot miss one that is being written.
  absl::Mutex saving_mutex_;
  std::atomic<int64_t> give_up_nanos_ = std::numeric_limits<int64_t>::max();

  absl::Mutex mutex_;
  std::set<std::string> watched_ ABSL_GUARDED_BY(mutex_);
  bool woken_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace remora::memory
