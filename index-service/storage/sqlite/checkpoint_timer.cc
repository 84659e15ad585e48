#include "index-service/storage/sqlite/checkpoint_timer.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace remora::storage {

CheckpointTimer::CheckpointTimer(std::function<bool()> checkpoint)
    : checkpoint_(std::move(checkpoint)), thread_([this](const std::stop_token& stop) { Loop(stop); }) {}

void CheckpointTimer::NoteWrite() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(due_, true)) written_.notify_one();
}

void CheckpointTimer::Loop(const std::stop_token& stop) {
  using Steady = std::chrono::steady_clock;
  constexpr Steady::duration kShortestWait = std::chrono::seconds(1);
  constexpr Steady::duration kLongestWait = std::chrono::seconds(5);
  Steady::duration wait = kShortestWait;
  std::unique_lock lock(mutex_);
  while (written_.wait(lock, stop, [&] { return due_; })) {
    written_.wait_for(lock, stop, wait, [] { return false; });
    if (stop.stop_requested()) return;
    due_ = false;
    lock.unlock();
    const Steady::time_point start = Steady::now();
    const bool done = checkpoint_();
    wait = std::clamp(10 * (Steady::now() - start), kShortestWait, kLongestWait);
    lock.lock();
    due_ = due_ || !done;
  }
}

}  // namespace remora::storage
