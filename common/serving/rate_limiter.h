#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <cstdint>
#include <string>

namespace remora {

// Lets each client make calls at a steady rate, with bursts of two seconds' worth. Thread-safe.
class RateLimiter {
 public:
  // 0 admits everything.
  explicit RateLimiter(int64_t per_second)
      : interval_(per_second == 0 ? absl::ZeroDuration() : absl::Seconds(1) / per_second) {}

  // A call that is refused does not count.
  bool Admit(const std::string& client, absl::Time now);

 private:
  const absl::Duration interval_;
  absl::Mutex mutex_;
  // The generic cell rate algorithm: when each client's calls so far would have ended at the steady rate.
  absl::flat_hash_map<std::string, absl::Time> paid_until_ ABSL_GUARDED_BY(mutex_);
  absl::Time next_sweep_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora
