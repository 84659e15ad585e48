#include "cli/dashboard/web_server.h"

#include <absl/time/clock.h>
#include <httplib.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "cli/dashboard/bridge.h"
#include "cli/dashboard/page_files.h"
#include "common/os/tcp_socket.h"
#include "common/status.h"

namespace remora::cli::dashboard {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::string_view kApiPrefix = "/api/";
constexpr const char* kJson = "application/json";
constexpr size_t kMaxRequestBytes = 8 << 20;

// Trusted types make the browser refuse any string as markup, so a slip in the page cannot run stored text.
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

const char* MediaTypeOf(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kFailedPrecondition:
      return 409;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

void Fail(const absl::Status& status, Response& response) {
  response.status = HttpStatusOf(status.code());
  response.set_content(FailureText(status), kJson);
}

void ServeFile(std::string_view path, Response& response) {
  if (path == "/") path = "/index.html";
  const auto file = std::ranges::find(PageFiles(), path, &PageFile::path);
  if (file == PageFiles().end()) {
    Fail(NotFound("there is no such page"), response);
  } else {
    response.set_content(file->content.data(), file->content.size(), MediaTypeOf(path));
  }
}

// httplib holds a body to its limit only if it comes as it is, with its length.
bool AdmitBody(const Request& request, Response& response) {
  if (request.has_header("Content-Length") && !request.has_header("Transfer-Encoding") &&
      !request.has_header("Content-Encoding")) {
    return true;
  }
  Fail(InvalidArgument("a body needs a Content-Length, and neither Transfer-Encoding nor Content-Encoding"),
       response);
  return false;
}

// httplib's own refusal has no text.
void ExplainTooLarge(const Request& /*request*/, Response& response) {
  if (response.status != 413) return;
  response.set_content(
      FailureText(InvalidArgument("the request is larger than the limit of {} MiB", kMaxRequestBytes >> 20U)),
      kJson);
}

class HttpServer final : public WebServer {
 public:
  explicit HttpServer(client::ServiceClient& client) {
    // httplib's default would share the port with another listener.
    server_.set_socket_options(AllowRebinding);
    server_.set_tcp_nodelay(true);
    server_.set_payload_max_length(kMaxRequestBytes);
    server_.set_error_handler(ExplainTooLarge);
    // So the unread body of a refused request is never taken for the next request.
    server_.set_keep_alive_max_count(1);
    server_.set_keep_alive_timeout(1);
    server_.set_default_headers({{"Content-Security-Policy", kContentPolicy},
                                 {"Referrer-Policy", "no-referrer"},
                                 {"X-Content-Type-Options", "nosniff"},
                                 {"Cross-Origin-Opener-Policy", "same-origin"},
                                 {"Cross-Origin-Resource-Policy", "same-origin"},
                                 {"Cache-Control", "no-store"}});
    server_.set_pre_routing_handler([this](const Request& request, Response& response) {
      return Screen(request, response) ? httplib::Server::HandlerResponse::Unhandled
                                       : httplib::Server::HandlerResponse::Handled;
    });
    server_.Post(R"(/api/\w{1,64})", [&client](const Request& request, Response& response) {
      const absl::StatusOr<std::string> answer =
          Answer(client, std::string_view(request.path).substr(kApiPrefix.size()), request.body);
      if (answer.ok()) {
        response.set_content(*answer, kJson);
      } else {
        Fail(answer.status(), response);
      }
    });
  }

  ~HttpServer() override {
    if (!listener_.joinable()) return;
    while (!server_.is_running() && !ended_) absl::SleepFor(absl::Milliseconds(1));  // Or it misses the stop.
    server_.stop();
    listener_.join();
  }

  absl::Status Listen(int port) {
    port_ = port == 0 ? server_.bind_to_any_port(kLoopback) : port;
    if (port_ < 0 || (port != 0 && !server_.bind_to_port(kLoopback, port))) {
      return FailedPrecondition("cannot listen on port {} of {}; choose another DASHBOARD_PORT, or 0 for any",
                                port, kLoopback);
    }
    listener_ = std::thread([this] {
      server_.listen_after_bind();
      ended_ = true;
    });
    return absl::OkStatus();
  }

  std::string url() const override { return fmt::format("http://{}:{}/#token={}", kLoopback, port_, token_); }
  absl::Time last_use() const override { return absl::FromUnixMicros(last_use_us_); }

 private:
  // Returns true for a call that may go on to have its body read. Anything else is answered here.
  bool Screen(const Request& request, Response& response) {
    // httplib has no switch for either. Compressing costs far more than it saves on loopback.
    auto& simplified = const_cast<Request&>(request);
    simplified.headers.erase("Accept-Encoding");
    simplified.ranges.clear();

    if (const absl::Status admitted = Admit(request); !admitted.ok()) {
      Fail(admitted, response);
      return false;
    }
    if (request.method == "POST") return AdmitBody(request, response);
    ServeFile(request.path, response);
    return false;
  }

  absl::Status Admit(const Request& request) {
    // A site whose name has been pointed at loopback still sends that name.
    const std::string host = request.get_header_value("Host");
    const std::string port = port_ == 80 ? "" : fmt::format(":{}", port_);
    if (request.get_header_value_count("Host") != 1 ||
        (host != kLoopback + port && host != "localhost" + port))
      return PermissionDenied("the Host must be {0}{1} or localhost{1}", kLoopback, port);
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
      return PermissionDenied("requests from another Origin are refused");
    if ((request.method == "GET" || request.method == "HEAD") && !request.path.starts_with(kApiPrefix))
      return absl::OkStatus();

    const std::string given = request.get_header_value("Authorization");
    const std::string wanted = "Bearer " + token_;
    if (given.size() != wanted.size() || CRYPTO_memcmp(given.data(), wanted.data(), wanted.size()) != 0)
      return absl::UnauthenticatedError(
          "the token is missing or wrong; open the URL that `remora ui` prints");
    last_use_us_ = absl::ToUnixMicros(absl::Now());
    return absl::OkStatus();
  }

  const std::string token_ = fmt::format("{:016x}{:016x}", RandomBits(), RandomBits());
  int port_ = 0;
  std::atomic<int64_t> last_use_us_ = absl::ToUnixMicros(absl::Now());
  std::atomic<bool> ended_ = false;
  httplib::Server server_;
  std::thread listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<WebServer>> WebServer::Start(client::ServiceClient& client, int port) {
  auto server = std::make_unique<HttpServer>(client);
  RETURN_IF_ERROR(server->Listen(port));
  return server;
}

}  // namespace remora::cli::dashboard
