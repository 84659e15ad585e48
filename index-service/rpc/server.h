#pragma once

#include <filesystem>
#include <memory>

#include "index-service/memory/core.h"
#include "index-service/rpc/lifetime.h"

namespace remora::rpc {

// What the service says about itself.
struct ServiceFacts {
  std::filesystem::path store;
  std::filesystem::path log;
};

// Serves until it is destroyed, which takes no new calls and gives those in progress time to finish.
class Server {
 public:
  virtual ~Server() = default;
};

// Listens on the Unix socket at `socket`, with the standard health and reflection services beside ours.
absl::StatusOr<std::unique_ptr<Server>> StartServer(memory::Core& core, Lifetime& lifetime,
                                                    const std::filesystem::path& socket,
                                                    const ServiceFacts& facts);

}  // namespace remora::rpc
