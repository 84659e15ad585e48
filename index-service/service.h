#pragma once

#include <absl/status/status.h>

#include <functional>

#include "common/settings/settings.h"

namespace remora {

struct ServiceOptions {
  bool on_demand = false;          // A client started it: it ends when idle, and logs to its file alone.
  std::function<void()> on_ready;  // Called once calls are being answered.
};

// Serves the store in `settings` until a signal, a client or idleness ends it. Call before starting threads.
// AlreadyExists: the store has a service.
absl::Status RunService(const Settings& settings, const ServiceOptions& options);

// Fetches the models that the settings call for, and checks that they run. Unless `quiet`, it shows its
// progress on standard error.
absl::Status FetchModel(const Settings& settings, bool quiet);

}  // namespace remora
