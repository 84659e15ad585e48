#pragma once

#include <absl/synchronization/mutex.h>

#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "common/clock.h"
#include "index-service/storage/database.h"
#include "index-service/tasks/task_queue.h"

namespace remora::tasks {

// Runs one kind of task.
struct Worker {
  std::string kind;
  size_t batch_size = 1;
  // Returns a status for each task. Unavailable and Cancelled say that the task is not at fault, so they
  // cost it no retry: its whole kind rests instead.
  std::function<std::vector<absl::Status>(std::span<const Task>)> run;
  // Asked after a rest, before tasks are leased again, so that a long outage writes nothing. May be empty.
  std::function<bool()> ready;
};

struct RetryPolicy {
  int64_t max_retries = 3;
  absl::Duration first_delay = absl::Seconds(30);  // Doubles with each failure.
  absl::Duration lease = absl::Seconds(60);        // After it, a task is taken to have died with its host.
};

// Works through the queue on one thread, and sleeps while nothing is due. Thread-safe.
class TaskRunner {
 public:
  // While one exists, the runner does not wake. For a caller that queues tasks and then runs them itself.
  class Pause {
   public:
    explicit Pause(TaskRunner& runner);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    TaskRunner& runner_;
  };

  TaskRunner(storage::Database& database, const Clock& clock, RetryPolicy policy)
      : database_(database), clock_(clock), policy_(policy) {}
  ~TaskRunner() { Stop(); }
  TaskRunner(const TaskRunner&) = delete;
  TaskRunner& operator=(const TaskRunner&) = delete;

  // Earlier workers go first. Tasks of other kinds stay in the queue. Call once.
  absl::Status Start(std::vector<Worker> workers);

  // Call after committing a new task.
  void Wake();
  // Ends every rest: what the workers were waiting for is back.
  void Resume();

  // Returns once the running batch has been settled.
  void Stop();
  bool stopping() const;

  // Whether tasks of `kind` are being run.
  bool Runs(std::string_view kind) const;

 private:
  struct Lane {
    Worker worker;
    absl::Duration rest = absl::ZeroDuration();
    absl::Time resting_until = absl::InfinitePast();  // In real time.
  };

  void Loop();
  // Runs one batch if one is due, and returns how long the lane has nothing to do.
  absl::StatusOr<absl::Duration> Step(Lane& lane);
  absl::Status Settle(TaskQueue& queue, const Task& task, const absl::Status& outcome) const;
  static absl::Duration Rest(Lane& lane);

  storage::Database& database_;
  const Clock& clock_;
  const RetryPolicy policy_;
  std::vector<Lane> lanes_;  // After Start, only the thread changes them.
  std::thread thread_;

  mutable absl::Mutex mutex_;
  int pauses_ ABSL_GUARDED_BY(mutex_) = 0;
  bool woken_ ABSL_GUARDED_BY(mutex_) = false;
  bool resumed_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace remora::tasks
