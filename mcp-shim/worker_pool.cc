#include "mcp-shim/worker_pool.h"

#include <utility>

namespace remora::shim {

WorkerPool::~WorkerPool() {
  const absl::MutexLock lock(&mutex_);
  closing_ = true;
  posted_.SignalAll();
}

void WorkerPool::Post(std::function<void()> job) {
  const absl::MutexLock lock(&mutex_);
  waiting_.push_back(std::move(job));
  if (++unfinished_ > threads_.size() && threads_.size() < max_threads_)
    threads_.emplace_back([this] { Work(); });
  posted_.Signal();
}

bool WorkerPool::Drain(absl::Duration patience) {
  const absl::MutexLock lock(&mutex_);
  while (unfinished_ > 0) {
    if (finished_.WaitWithTimeout(&mutex_, patience)) break;
  }
  return unfinished_ == 0;
}

void WorkerPool::Work() {
  const absl::MutexLock lock(&mutex_);
  while (true) {
    while (waiting_.empty() && !closing_) posted_.Wait(&mutex_);
    if (waiting_.empty()) return;
    std::function<void()> job = std::move(waiting_.front());
    waiting_.pop_front();
    mutex_.Unlock();
    std::exchange(job, nullptr)();
    mutex_.Lock();
    --unfinished_;
    finished_.SignalAll();
  }
}

}  // namespace remora::shim
