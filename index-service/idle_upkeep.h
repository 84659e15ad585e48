#pragma once

#include "index-service/memory/core/core.h"
#include "index-service/rpc/guard/lifetime.h"

namespace remora {

// Consolidates while nobody is calling. It runs on the thread that waits for the service's end, so the idle
// timeout cannot end the service while a run is due.
class IdleUpkeep {
 public:
  IdleUpkeep(memory::Core& core, rpc::Lifetime& lifetime) : core_(core), lifetime_(lifetime) {}

  // Like Lifetime::AwaitEnd, but may return early, or late after a run.
  std::optional<std::string> AwaitEnd(absl::Duration timeout);

 private:
  void Run(absl::Time quiet_since);

  memory::Core& core_;
  rpc::Lifetime& lifetime_;
  absl::Time settled_through_ = absl::InfinitePast();  // The last call that a run has taken into account.
  absl::Time next_due_ = absl::InfiniteFuture();
};

}  // namespace remora
