#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include <functional>
#include "index-service/memory/core/core.h"

namespace remora {

// What an operator's tools ask: /metrics for Prometheus, /readyz and /healthz. None of it names an agent.
// Thread-safe.
class Monitor {
 public:
  // Serves on METRICS_LISTEN until it is destroyed. It is ready while `is_serving` says so and the store
  // answers.
  static absl::StatusOr<std::unique_ptr<Monitor>> Start(memory::Core& core, std::function<bool()> is_serving);

  virtual ~Monitor() = default;

  virtual void CountCall(const std::string& name, absl::StatusCode code, absl::Duration duration) = 0;
};

}  // namespace remora
