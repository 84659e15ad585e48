#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <filesystem>
#include <functional>
#include <memory>

#include "index-service/memory/core/core.h"
#include "index-service/rpc/guard/lifetime.h"

namespace remora::rpc {

// What the service says about itself.
struct ServiceFacts {
  std::filesystem::path store;  // On PostgreSQL, only a name for what is staged.
  std::filesystem::path log;
};

// Told of every call once it has ended, from any thread. `name` is the tool's, or else the RPC's. May be
// empty.
using CallObserver = std::function<void(const std::string& name, absl::StatusCode, absl::Duration)>;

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
