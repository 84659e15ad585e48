#include "index-service/idle_upkeep.h"

#include <spdlog/spdlog.h>

#include "index-service/memory/consolidation/idle.h"

namespace remora {

std::optional<std::string> IdleUpkeep::AwaitEnd(absl::Duration timeout) {
  const absl::Duration patience = absl::Seconds(core_.settings().consolidate_idle_seconds);
  if (patience <= absl::ZeroDuration()) return lifetime_.AwaitEnd(timeout);

  const std::optional<absl::Time> quiet_since = lifetime_.QuietSince();
  if (quiet_since && (*quiet_since != settled_through_ || next_due_ <= core_.now())) {
    const absl::Duration wait = std::min(*quiet_since + patience, lifetime_.IdleEnd()) - absl::Now();
    if (wait <= absl::ZeroDuration()) {
      Run(*quiet_since);
      return std::nullopt;
    }
    timeout = std::min(timeout, wait);
  }
  return lifetime_.AwaitEnd(timeout, settled_through_);
}

void IdleUpkeep::Run(absl::Time quiet_since) {
  const absl::StatusOr<absl::Time> due =
      consolidation::ConsolidateDueAgents(core_, [&] { return lifetime_.QuietSince() == quiet_since; });
  if (absl::IsCancelled(due.status())) return;
  // After a failure, it is not tried again until the service has had another call.
  if (!due.ok()) spdlog::error("consolidation failed: {}", Message(due.status()));
  settled_through_ = quiet_since;
  next_due_ = due.value_or(absl::InfiniteFuture());
}

}  // namespace remora
