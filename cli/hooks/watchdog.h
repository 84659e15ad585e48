#pragma once

#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace remora::cli::hooks {

// The only way out of a hook. It prints one reply and ends the process with status 0: when the work calls
// Finish, or else, from a thread of its own, just before the deadline. So the work may block anywhere.
//
// It must last as long as the process. Thread-safe.
class Watchdog {
 public:
  // What to do if time runs out.
  struct Plan {
    absl::Duration limit;  // From the construction.
    std::filesystem::path home;
    std::string editor;
    std::string waiting_for;
    std::string reply;
  };

  explicit Watchdog(Plan plan);

  void Replan(Plan plan);

  absl::Duration TimeLeft() const;

  // Notes `fault` in the plan's home unless it is OK.
  [[noreturn]] void Finish(std::string_view reply, const absl::Status& fault);

 private:
  [[noreturn]] void Watch();
  absl::Time Expiry() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  [[noreturn]] void Leave(std::string_view reply, const absl::Status& fault) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const absl::Time started_;
  mutable absl::Mutex mutex_;
  absl::CondVar replanned_;
  Plan plan_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::cli::hooks
