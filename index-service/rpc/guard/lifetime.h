#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

#include <functional>
#include <optional>
#include <string>

namespace remora::rpc {

// Decides when the service ends: when told to, or when nobody has used it for a while. Thread-safe.
class Lifetime {
 public:
  // An infinite `idle_limit` never ends it.
  explicit Lifetime(absl::Duration idle_limit) : idle_limit_(idle_limit) {}

  // Keeps the service alive while it exists.
  class Hold {
   public:
    // `hang_up` is called when the service ends, to close an Attach stream.
    explicit Hold(Lifetime& lifetime, std::function<void()> hang_up = nullptr);
    ~Hold();
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;

   private:
    Lifetime& lifetime_;
  };

  void End(std::string reason);

  // Waits for the end, at most for `timeout`, and returns its reason. If there has been a call since
  // `settled_through`, idleness ends only the wait, so that the caller can run upkeep first.
  std::optional<std::string> AwaitEnd(absl::Duration timeout,
                                      absl::Time settled_through = absl::InfiniteFuture());

  // When the last call ended; nullopt during a call, and once the service has ended.
  std::optional<absl::Time> QuietSince() const;

  // When idleness will end the service, as things stand.
  absl::Time IdleEnd() const;

  // Waits, at most for `timeout`, until nothing holds the service.
  void AwaitCalls(absl::Duration timeout);

  bool ended() const;
  int64_t clients() const;
  absl::Duration uptime() const { return absl::Now() - started_; }

 private:
  void EndLocked(std::string reason) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Time IdleEndLocked() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  int64_t ClientsLocked() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const absl::Duration idle_limit_;
  const absl::Time started_ = absl::Now();

  mutable absl::Mutex mutex_;
  absl::CondVar changed_;
  absl::flat_hash_map<const Hold*, std::function<void()>> holds_ ABSL_GUARDED_BY(mutex_);
  absl::Time last_use_ ABSL_GUARDED_BY(mutex_) = started_;
  std::optional<std::string> reason_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::rpc
