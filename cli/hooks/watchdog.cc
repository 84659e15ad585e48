#include "cli/hooks/watchdog.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "cli/base/terminal.h"
#include "cli/hooks/fault.h"
#include "common/os/process.h"
#include "common/status.h"

namespace remora::cli::hooks {

Watchdog::Watchdog(Plan plan) : started_(absl::Now()), plan_(std::move(plan)) {
  std::thread([this] { Watch(); }).detach();
}

void Watchdog::Replan(Plan plan) {
  const absl::MutexLock lock(&mutex_);
  if (plan.limit != plan_.limit) replanned_.Signal();
  plan_ = std::move(plan);
}

absl::Duration Watchdog::TimeLeft() const {
  const absl::MutexLock lock(&mutex_);
  return Expiry() - absl::Now();
}

void Watchdog::Finish(std::string_view reply, const absl::Status& fault) {
  const absl::MutexLock lock(&mutex_);
  Leave(reply, fault);
}

void Watchdog::Watch() {
  const absl::MutexLock lock(&mutex_);
  while (absl::Now() < Expiry()) replanned_.WaitWithDeadline(&mutex_, Expiry());
  Leave(plan_.reply, DeadlineExceeded("still waiting for {} after {} ms", plan_.waiting_for,
                                      absl::ToInt64Milliseconds(plan_.limit)));
}

// Starting the process and ending it count towards the limit too.
absl::Time Watchdog::Expiry() const {
  return started_ + plan_.limit - std::min(plan_.limit / 5, absl::Milliseconds(100));
}

void Watchdog::Leave(std::string_view reply, const absl::Status& fault) const {
  StandardOutput().Write(reply).IgnoreError();
  if (!fault.ok()) {
    NoteFault(plan_.home, plan_.editor, Message(fault)).IgnoreError();
    std::fputs(fmt::format("remora: {}\n", Printable(Message(fault))).c_str(), stderr);
  }
  std::_Exit(0);  // Destructors would wait for the other threads.
}

}  // namespace remora::cli::hooks
