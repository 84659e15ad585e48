#pragma once

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <functional>
#include <string>

#include "client/json/json.h"

namespace remora::shim {

// Learns which folder the editor has open, by MCP's `roots/list`. Thread-safe.
class Roots {
 public:
  explicit Roots(std::function<void(const client::Json&)> send) : send_(std::move(send)) {}

  // From the client's `initialize`.
  void NoteCapabilities(const client::Json& capabilities);
  void NoteChange();
  // Takes any reply of the client's, and passes over those that are not to the latest question.
  void NoteReply(const client::Json& reply);

  // The first root that is a folder here; empty if there is none. It asks unless it knows, and waits a few
  // seconds for the answer, so it must not run on the thread that reads.
  std::string Folder();

 private:
  enum class State : uint8_t { kUnsupported, kUnasked, kAsked, kAnswered, kFailed };

  std::string QuestionId() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  const std::function<void(const client::Json&)> send_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  State state_ ABSL_GUARDED_BY(mutex_) = State::kUnsupported;
  uint64_t questions_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Time deadline_ ABSL_GUARDED_BY(mutex_);
  std::string folder_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::shim
