#include "index-service/rpc/guard/lifetime.h"

#include <algorithm>

namespace remora::rpc {

Lifetime::Hold::Hold(Lifetime& lifetime, std::function<void()> hang_up) : lifetime_(lifetime) {
  const absl::MutexLock lock(&lifetime_.mutex_);
  const std::function<void()>& kept = lifetime_.holds_[this] = std::move(hang_up);
  if (lifetime_.reason_ && kept) kept();
}

Lifetime::Hold::~Hold() {
  const absl::MutexLock lock(&lifetime_.mutex_);
  lifetime_.holds_.erase(this);
  lifetime_.last_use_ = absl::Now();
  if (lifetime_.holds_.empty()) lifetime_.changed_.SignalAll();
}

void Lifetime::End(std::string reason) {
  const absl::MutexLock lock(&mutex_);
  EndLocked(std::move(reason));
}

void Lifetime::EndLocked(std::string reason) {
  if (reason_) return;
  reason_ = std::move(reason);
  for (const auto& [hold, hang_up] : holds_) {
    if (hang_up) hang_up();
  }
  changed_.SignalAll();
}

std::optional<std::string> Lifetime::AwaitEnd(absl::Duration timeout, absl::Time settled_through) {
  const absl::Time deadline = absl::Now() + timeout;
  const absl::MutexLock lock(&mutex_);
  while (!reason_ && absl::Now() < deadline) {
    const absl::Time idle_at = IdleEndLocked();
    if (idle_at <= absl::Now()) {
      if (last_use_ > settled_through) break;
      EndLocked("it has no clients");
    } else {
      changed_.WaitWithDeadline(&mutex_, std::min(deadline, idle_at));
    }
  }
  return reason_;
}

std::optional<absl::Time> Lifetime::QuietSince() const {
  const absl::MutexLock lock(&mutex_);
  // An attached client has two holds: its own, and that of its Attach call.
  if (reason_ || std::ssize(holds_) > 2 * ClientsLocked()) return std::nullopt;
  return last_use_;
}

absl::Time Lifetime::IdleEnd() const {
  const absl::MutexLock lock(&mutex_);
  return IdleEndLocked();
}

absl::Time Lifetime::IdleEndLocked() const {
  return holds_.empty() ? last_use_ + idle_limit_ : absl::InfiniteFuture();
}

void Lifetime::AwaitCalls(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  const absl::MutexLock lock(&mutex_);
  while (!holds_.empty() && absl::Now() < deadline) changed_.WaitWithDeadline(&mutex_, deadline);
}

bool Lifetime::ended() const {
  const absl::MutexLock lock(&mutex_);
  return reason_.has_value();
}

int64_t Lifetime::clients() const {
  const absl::MutexLock lock(&mutex_);
  return ClientsLocked();
}

int64_t Lifetime::ClientsLocked() const {
  return std::ranges::count_if(holds_, [](const auto& hold) { return hold.second != nullptr; });
}

}  // namespace remora::rpc
