#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <string>

#include "client/service_client.h"

namespace remora::cli::dashboard {

// Serves the page and the bridge on loopback, on threads of its own, until it is destroyed. The page's files
// hold no data; everything else needs the token. Nothing is logged.
class WebServer {
 public:
  // Port 0 is any that is free. FailedPrecondition: it cannot listen on the port.
  static absl::StatusOr<std::unique_ptr<WebServer>> Start(client::ServiceClient& client, int port);
  virtual ~WebServer() = default;

  // The token is in its fragment, which a browser never sends.
  virtual std::string url() const = 0;
  // When a request with the token last came, or else when it started.
  virtual absl::Time last_use() const = 0;
};

}  // namespace remora::cli::dashboard
