#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace remora::storage {

// Runs a checkpoint a second after a write, on a thread of its own, and again until one succeeds. On a slow
// disk it waits longer, because writers wait for it. Thread-safe.
class CheckpointTimer {
 public:
  // `checkpoint` returns whether nothing is left to do.
  explicit CheckpointTimer(std::function<bool()> checkpoint);

  void NoteWrite();

 private:
  void Loop(const std::stop_token& stop);

  const std::function<bool()> checkpoint_;
  // Not Abseil's, whose timeouts follow the wall clock when it is set back.
  std::mutex mutex_;
  std::condition_variable_any written_;
  bool due_ = false;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace remora::storage
