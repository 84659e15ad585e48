#pragma once

#include <absl/status/status.h>

#include <string>
#include <utility>

#include "common/status.h"
#include "embed-client/backend.h"
#include "embed-client/stop_signal.h"

namespace remora::embed {

// What an embedder or a reranker without a model answers, and reports of itself.
struct Refusal {
  // It is switched off.
  static Refusal Off(const std::string& why) { return {.status = absl::FailedPreconditionError(why)}; }

  // Its options cannot work.
  static Refusal Failing(std::string model, const absl::Status& cause) {
    return {.status = absl::UnavailableError(cause.message()),
            .state = {.phase = EmbedderState::Phase::kFailing,
                      .model = std::move(model),
                      .detail = std::string(Message(cause))}};
  }

  absl::Status status;
  EmbedderState state;
};

// All of an Embedder or a Reranker that refuses every call, but for the call itself.
template <typename Interface>
class Refusing : public Interface {
 public:
  explicit Refusing(Refusal refusal) : refusal_(std::move(refusal)) {}

  EmbedderState state() const override { return refusal_.state; }
  void Stop() override { stop_.Raise(); }

 protected:
  absl::Status Refuse() const { return stop_.raised() ? Stopped() : refusal_.status; }

 private:
  const Refusal refusal_;
  StopSignal stop_;
};

}  // namespace remora::embed
