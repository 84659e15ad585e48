#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>

#include "index-service/memory/core/core.h"
#include "index-service/rpc/guard/lifetime.h"
#include "index-service/rpc/services/services.h"

namespace remora::rpc {

// Serves until it is destroyed, which takes no new calls and gives those in progress time to finish.
class Server {
 public:
  virtual ~Server() = default;
};

// Listens on the Unix socket at `socket`, with the standard health and reflection services beside ours, and
// on the network if the setting LISTEN says so. FailedPrecondition: that would need no token, or no TLS, and
// no setting allows it.
absl::StatusOr<std::unique_ptr<Server>> StartServer(memory::Core& core, Lifetime& lifetime,
                                                    const std::filesystem::path& socket,
                                                    const ServiceFacts& facts, const CallObserver& observer);

}  // namespace remora::rpc
