#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "common/os/tcp_socket.h"
#include "common/settings/tls_files.h"

namespace remora {

struct HttpHead {
  // Empty if there is no such header. `name` is in lower case.
  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  std::string method;
  std::string path;
  std::map<std::string, std::string> headers;  // Repeats are joined by commas.
};

struct HttpResponse {
  unsigned status = 200;
  std::string content_type;
  std::string body;
  std::map<std::string, std::string> headers;
};

// An HTTP/1.1 server for untrusted clients, with a thread for each connection. Its destructor stops accepting
// connections, and waits up to ten seconds for the requests in progress.
class HttpServer {
 public:
  struct Options {
    std::optional<KeyPair> tls;
    size_t max_connections = 64;            // Further ones get 503.
    size_t max_body_bytes = 0;              // A larger body gets 413.
    std::optional<HttpResponse> too_large;  // Replaces the default response to such a body.
    // Reads and discards all of such a body first, for clients that read no response while they are sending.
    bool drain_large_bodies = false;
    std::map<std::string, std::string> headers;  // Added to every response to a well-formed request.
  };

  // A router sees a request before its body is read, so that a refusal costs little. It returns either a
  // response, after which the connection is closed, or the handler for the body.
  using BodyHandler = std::function<HttpResponse(const std::string& body)>;
  using Route = std::variant<HttpResponse, BodyHandler>;
  using Router = std::function<Route(const HttpHead&)>;

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(TcpListener listener, Options options,
                                                           Router router);

  virtual ~HttpServer() = default;
};

// `{"error": text}`.
HttpResponse HttpError(unsigned status, std::string_view text);

}  // namespace remora
