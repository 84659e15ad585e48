// Shares a few worker threads among any number of callers.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "embed-client/embedder.h"
#include "embed-client/tokenizer/tokenizer.h"

namespace remora::embed {

// Cuts and joins calls into small batches. Queries go first, then documents, and the two share batches.
// Background batches come last, and stand still at their next pause while any other work waits.
// While queries keep arriving, one of several workers takes no background batch, which leaves a core to
// recall. Only the workers compute, and idle ones sleep. Thread-safe.
class Scheduler {
 public:
  // Encoder::Encode. Called from several workers at once, and again from within its own `pause`.
  using Encode = std::function<absl::StatusOr<std::vector<Vector>>(std::span<const Tokens> batch,
                                                                   absl::FunctionRef<void()> pause)>;

  // Larger batches are hardly faster per token. A longer sequence is a batch by itself.
  static constexpr size_t kBatchTokens = 128;

  // Queries count as arriving until there has been none for `lull`.
  Scheduler(Encode encode, size_t workers, absl::Duration lull = absl::Seconds(2));
  ~Scheduler();

  // A vector for each sequence, in order. At the deadline, the work that has not begun is dropped.
  absl::StatusOr<std::vector<Vector>> Run(std::vector<Tokens> sequences, Purpose purpose, absl::Time deadline)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Counts as the arrival of a query.
  void NoteQuery() ABSL_LOCKS_EXCLUDED(mu_);

  // Makes running and later calls return Cancelled.
  void Stop() ABSL_LOCKS_EXCLUDED(mu_);

  // How many calls have sequences that no worker has taken yet.
  size_t waiting_calls() const ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Job;
  struct Batch;
  using Queue = std::deque<std::shared_ptr<Job>>;

  void Work(bool reserved) ABSL_LOCKS_EXCLUDED(mu_);
  void ServeForeground() ABSL_LOCKS_EXCLUDED(mu_);
  void Execute(const Batch& batch) ABSL_LOCKS_EXCLUDED(mu_);
  Batch TakeForeground() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  Queue& QueueFor(Purpose purpose) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  bool HasForegroundOrStopped() const ABSL_SHARED_LOCKS_REQUIRED(mu_);
  bool HasWorkOrStopped() const ABSL_SHARED_LOCKS_REQUIRED(mu_);

  const Encode encode_;
  const absl::Duration lull_;
  mutable absl::Mutex mu_;
  std::array<Queue, 3> queues_ ABSL_GUARDED_BY(mu_);  // By purpose; oldest first.
  absl::Time reserved_until_ ABSL_GUARDED_BY(mu_) = absl::InfinitePast();
  bool stopped_ ABSL_GUARDED_BY(mu_) = false;
  std::vector<std::thread> workers_;
};

}  // namespace remora::embed
