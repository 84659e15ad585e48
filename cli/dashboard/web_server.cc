#include "cli/dashboard/web_server.h"

#include <absl/time/clock.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <string_view>
#include <utility>

#include "cli/dashboard/bridge.h"
#include "cli/dashboard/page_files.h"
#include "common/os/process.h"
#include "common/os/tcp_socket.h"
#include "common/serving/http_server.h"
#include "common/status.h"

namespace remora::cli::dashboard {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::string_view kApiPrefix = "/api/";
constexpr const char* kJson = "application/json";
constexpr size_t kMaxRequestBytes = 8 << 20;

// Trusted types make the browser refuse any string as markup, so a bug in the page cannot run stored text.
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

unsigned HttpStatusOf(absl::StatusCode code) {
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

HttpResponse FailureResponse(const absl::Status& status) {
  return {HttpStatusOf(status.code()), kJson, FailureText(status)};
}

HttpResponse NoSuchPage() { return FailureResponse(NotFound("there is no such page")); }

HttpResponse ServeFile(std::string_view path) {
  if (path == "/") path = "/index.html";
  const auto file = std::ranges::find(PageFiles(), path, &PageFile::path);
  if (file == PageFiles().end()) return NoSuchPage();
  return {200, MediaTypeOf(path), std::string(file->content)};
}

HttpResponse ServeCall(client::ServiceClient& client, std::string_view name, std::string_view body) {
  try {
    absl::StatusOr<std::string> answer = Answer(client, name, body);
    return answer.ok() ? HttpResponse{200, kJson, *std::move(answer)} : FailureResponse(answer.status());
  } catch (const std::exception&) {  // It would end the process. Its text may quote a memory.
    return FailureResponse(Internal("the call failed unexpectedly"));
  }
}

HttpServer::Options ServerOptions() {
  const absl::Status too_large =
      InvalidArgument("the request is larger than the limit of {} MiB", kMaxRequestBytes >> 20U);
  return {.max_body_bytes = kMaxRequestBytes,
          .too_large = HttpResponse{413, kJson, FailureText(too_large)},
          .drain_large_bodies = true,  // Only a request with the token gets as far as its body.
          .headers = {{"Content-Security-Policy", kContentPolicy},
                      {"Referrer-Policy", "no-referrer"},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"Cache-Control", "no-store"},
                      {"Connection", "close"}}};
}

class LoopbackServer final : public WebServer {
 public:
  explicit LoopbackServer(client::ServiceClient& client) : client_(client) {}

  absl::Status Listen(int port) {
    absl::StatusOr<TcpListener> listener = TcpListener::Open(fmt::format("{}:{}", kLoopback, port));
    if (!listener.ok()) {
      return FailedPrecondition("cannot listen on port {} of {}; choose another DASHBOARD_PORT, or 0 for any",
                                port, kLoopback);
    }
    port_ = listener->address.substr(listener->address.rfind(':') + 1);
    ASSIGN_OR_RETURN(server_, HttpServer::Start(*std::move(listener), ServerOptions(),
                                                std::bind_front(&LoopbackServer::Route, this)));
    return absl::OkStatus();
  }

  std::string url() const override { return fmt::format("http://{}:{}/#token={}", kLoopback, port_, token_); }
  absl::Time last_use() const override { return absl::FromUnixMicros(last_use_us_); }

 private:
  HttpServer::Route Route(const HttpHead& head) {
    if (const absl::Status admitted = Admit(head); !admitted.ok()) return FailureResponse(admitted);
    if (head.method != "POST") return ServeFile(head.path);
    if (!head.headers.contains("content-length") || head.headers.contains("transfer-encoding") ||
        head.headers.contains("content-encoding")) {
      return FailureResponse(InvalidArgument(
          "a body needs a Content-Length, and neither Transfer-Encoding nor Content-Encoding"));
    }
    if (!head.path.starts_with(kApiPrefix)) return NoSuchPage();
    return std::bind_front(ServeCall, std::ref(client_), head.path.substr(kApiPrefix.size()));
  }

  // A repeated header is joined by commas, and so fails these comparisons.
  absl::Status Admit(const HttpHead& head) {
    // Against DNS rebinding: a site whose name resolves to loopback still sends that name.
    const std::string host = head.Header("host");
    const std::string port = port_ == "80" ? "" : ":" + port_;
    if (host != kLoopback + port && host != "localhost" + port)
      return PermissionDenied("the Host must be {0}{1} or localhost{1}", kLoopback, port);
    if (head.headers.contains("origin") && head.Header("origin") != "http://" + host)
      return PermissionDenied("requests from another Origin are refused");
    if ((head.method == "GET" || head.method == "HEAD") && !head.path.starts_with(kApiPrefix))
      return absl::OkStatus();

    const std::string given = head.Header("authorization");
    const std::string wanted = "Bearer " + token_;
    if (given.size() != wanted.size() || CRYPTO_memcmp(given.data(), wanted.data(), wanted.size()) != 0)
      return Unauthenticated("the token is missing or wrong; open the URL that `remora ui` prints");
    last_use_us_ = absl::ToUnixMicros(absl::Now());
    return absl::OkStatus();
  }

  client::ServiceClient& client_;
  const std::string token_ = fmt::format("{:016x}{:016x}", RandomBits(), RandomBits());
  std::string port_;
  std::atomic<int64_t> last_use_us_ = absl::ToUnixMicros(absl::Now());
  std::unique_ptr<HttpServer> server_;  // Last, so that its threads end before the other members do.
};

}  // namespace

absl::StatusOr<std::unique_ptr<WebServer>> WebServer::Start(client::ServiceClient& client, int port) {
  auto server = std::make_unique<LoopbackServer>(client);
  RETURN_IF_ERROR(server->Listen(port));
  return server;
}

}  // namespace remora::cli::dashboard
