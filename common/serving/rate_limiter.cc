#include "common/serving/rate_limiter.h"

#include <algorithm>

namespace remora {

bool RateLimiter::Admit(const std::string& client, absl::Time now) {
  constexpr absl::Duration kBurst = absl::Seconds(2);
  const absl::MutexLock lock(&mutex_);
  if (now >= next_sweep_) {
    absl::erase_if(paid_until_, [&](const auto& entry) { return entry.second <= now; });
    next_sweep_ = now + absl::Minutes(1);
  }
  absl::Time& paid_until = paid_until_[client];
  // `paid_until` is more than a burst ahead only if the clock was set back, so start again from now.
  const absl::Time after = (paid_until > now + kBurst ? now : std::max(paid_until, now)) + interval_;
  if (after > now + kBurst) return false;
  paid_until = after;
  return true;
}

}  // namespace remora
