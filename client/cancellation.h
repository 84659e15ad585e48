#pragma once

#include <absl/synchronization/mutex.h>

#include <functional>

namespace remora::client {

// Lets one thread stop the work of another. Thread-safe.
class Cancellation {
 public:
  // While this exists, cancelling calls `interrupt`; at once, if that has happened already.
  class Scope {
   public:
    Scope(Cancellation& cancellation, std::function<void()> interrupt) : cancellation_(cancellation) {
      const absl::MutexLock lock(&cancellation_.mutex_);
      if (cancellation_.cancelled_) interrupt();
      cancellation_.interrupt_ = std::move(interrupt);
    }
    ~Scope() {
      const absl::MutexLock lock(&cancellation_.mutex_);
      cancellation_.interrupt_ = nullptr;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Cancellation& cancellation_;
  };

  void Cancel() {
    const absl::MutexLock lock(&mutex_);
    cancelled_ = true;
    if (interrupt_) interrupt_();
  }

  bool cancelled() const {
    const absl::MutexLock lock(&mutex_);
    return cancelled_;
  }

 private:
  mutable absl::Mutex mutex_;
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  std::function<void()> interrupt_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::client
