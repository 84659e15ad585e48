#include "embed-client/scheduler.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <utility>

#include "common/status.h"
#include "embed-client/backend.h"

namespace remora::embed {

// One call. Shared, because its caller may leave while a worker still computes for it. Guarded by `mu_`.
struct Scheduler::Job {
  std::vector<Tokens> sequences;
  std::vector<Vector> vectors;
  size_t taken = 0;
  size_t finished = 0;
  absl::Status status;
};

struct Scheduler::Batch {
  struct Origin {
    std::shared_ptr<Job> job;
    size_t index = 0;
  };

  // Moves sequences here from the front of `queue`, while they fit.
  void Fill(Queue& queue) {
    while (!queue.empty()) {
      Job& job = *queue.front();
      Tokens& next = job.sequences[job.taken];
      if (!sequences.empty() && tokens + next.size() > kBatchTokens) return;
      tokens += next.size();
      sequences.push_back(std::move(next));
      origins.push_back({.job = queue.front(), .index = job.taken++});
      if (job.taken == job.sequences.size()) queue.pop_front();
    }
  }

  std::vector<Tokens> sequences;
  std::vector<Origin> origins;
  size_t tokens = 0;
  bool background = false;
};

Scheduler::Scheduler(Encode encode, size_t workers, absl::Duration lull)
    : encode_(std::move(encode)), lull_(lull) {
  for (size_t i = 0; i < workers; ++i)
    workers_.emplace_back(&Scheduler::Work, this, /*reserved=*/i == 0 && workers > 1);
}

Scheduler::~Scheduler() {
  Stop();
  for (std::thread& worker : workers_) worker.join();
}

absl::StatusOr<std::vector<Vector>> Scheduler::Run(std::vector<Tokens> sequences, Purpose purpose,
                                                   absl::Time deadline) {
  const size_t count = sequences.size();
  const auto job =
      std::make_shared<Job>(Job{.sequences = std::move(sequences), .vectors = std::vector<Vector>(count)});
  const auto settled = [&]() ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return stopped_ || !job->status.ok() || job->finished == count;
  };

  const absl::MutexLock lock(&mu_);
  if (purpose == Purpose::kQuery) reserved_until_ = absl::Now() + lull_;
  if (count > 0) QueueFor(purpose).push_back(job);
  mu_.AwaitWithDeadline(absl::Condition(&settled), deadline);
  if (job->taken < count) std::erase(QueueFor(purpose), job);
  if (stopped_) return Stopped();
  RETURN_IF_ERROR(job->status);
  if (job->finished < count) return DeadlineExceeded("the local model did not finish in time");
  return std::move(job->vectors);
}

void Scheduler::NoteQuery() {
  const absl::MutexLock lock(&mu_);
  reserved_until_ = absl::Now() + lull_;
}

void Scheduler::Stop() {
  const absl::MutexLock lock(&mu_);
  stopped_ = true;
}

size_t Scheduler::waiting_calls() const {
  const absl::MutexLock lock(&mu_);
  size_t count = 0;
  for (const Queue& queue : queues_) count += queue.size();
  return count;
}

void Scheduler::Work(bool reserved) {
  while (true) {
    Batch batch;
    {
      const absl::MutexLock lock(&mu_, absl::Condition(this, &Scheduler::HasWorkOrStopped));
      if (stopped_) return;
      batch = TakeForeground();
      batch.background = batch.sequences.empty();
      if (batch.background && reserved && absl::Now() < reserved_until_) {
        mu_.AwaitWithDeadline(absl::Condition(this, &Scheduler::HasForegroundOrStopped), reserved_until_);
        continue;
      }
      if (batch.background) batch.Fill(QueueFor(Purpose::kBackground));
    }
    Execute(batch);
  }
}

void Scheduler::ServeForeground() {
  while (true) {
    Batch batch;
    {
      const absl::MutexLock lock(&mu_);
      if (!stopped_) batch = TakeForeground();
    }
    if (batch.sequences.empty()) return;
    Execute(batch);
  }
}

void Scheduler::Execute(const Batch& batch) {
  absl::StatusOr<std::vector<Vector>> vectors = encode_(batch.sequences, [&] {
    if (batch.background) ServeForeground();
  });
  const absl::MutexLock lock(&mu_);
  for (size_t i = 0; i < batch.origins.size(); ++i) {
    Job& job = *batch.origins[i].job;
    job.status.Update(vectors.status());
    if (vectors.ok()) job.vectors[batch.origins[i].index] = std::move((*vectors)[i]);
    ++job.finished;
  }
}

Scheduler::Batch Scheduler::TakeForeground() {
  Batch batch;
  batch.Fill(QueueFor(Purpose::kQuery));
  batch.Fill(QueueFor(Purpose::kDocument));
  return batch;
}

Scheduler::Queue& Scheduler::QueueFor(Purpose purpose) { return queues_[static_cast<size_t>(purpose)]; }

bool Scheduler::HasForegroundOrStopped() const {
  return stopped_ || !queues_[static_cast<size_t>(Purpose::kQuery)].empty() ||
         !queues_[static_cast<size_t>(Purpose::kDocument)].empty();
}

bool Scheduler::HasWorkOrStopped() const { return stopped_ || !std::ranges::all_of(queues_, &Queue::empty); }

}  // namespace remora::embed
