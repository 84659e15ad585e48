#pragma once

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

namespace remora::embed {

// Tells long work to end early. Thread-safe, and may be raised more than once.
class StopSignal {
 public:
  void Raise() {
    const absl::MutexLock lock(&mu_);
    raised_ = true;
  }

  bool raised() const {
    const absl::MutexLock lock(&mu_);
    return raised_;
  }

  // Returns false if the signal cut the sleep short.
  [[nodiscard]] bool Sleep(absl::Duration duration) const {
    const absl::MutexLock lock(&mu_);
    return !mu_.AwaitWithTimeout(absl::Condition(&raised_), duration);
  }

 private:
  mutable absl::Mutex mu_;
  bool raised_ ABSL_GUARDED_BY(mu_) = false;
};

}  // namespace remora::embed
