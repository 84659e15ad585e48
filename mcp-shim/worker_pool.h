#pragma once

#include <absl/synchronization/mutex.h>

#include <deque>
#include <functional>
#include <thread>
#include <vector>

namespace remora::shim {

// Runs jobs on threads that it starts as they are needed, so that a slow job holds up no other. Thread-safe.
class WorkerPool {
 public:
  explicit WorkerPool(size_t max_threads) : max_threads_(max_threads) {}
  // Finishes every job first.
  ~WorkerPool();

  void Post(std::function<void()> job);

  // Waits for every job to finish, giving up when none has for `patience`. Returns whether all did.
  bool Drain(absl::Duration patience);

 private:
  void Work();

  const size_t max_threads_;
  absl::Mutex mutex_;
  absl::CondVar posted_;
  absl::CondVar finished_;
  std::deque<std::function<void()>> waiting_ ABSL_GUARDED_BY(mutex_);
  size_t unfinished_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_ ABSL_GUARDED_BY(mutex_);  // Last, so that they are joined first.
};

}  // namespace remora::shim
