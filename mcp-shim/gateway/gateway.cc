#include "mcp-shim/gateway/gateway.h"

#include <absl/strings/str_join.h>
#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>
#include "client/json/json.h"
#include "common/status.h"
#include "mcp-shim/gateway/mcp_exchange.h"
#include "remora/v1/control.pb.h"

namespace remora::shim {
namespace {

using client::Json;

HttpResponse With(HttpResponse response, const std::map<std::string, std::string>& headers) {
  response.headers.insert(headers.begin(), headers.end());
  return response;
}

// RFC 9728.
std::string MetadataPath(const OAuthSettings& oauth) {
  const std::string path = oauth.resource.substr(PathStart(oauth.resource));
  return "/.well-known/oauth-protected-resource" + (path == "/" ? "" : path);
}

HttpResponse Metadata(const OAuthSettings& oauth) {
  Json metadata = {{"resource", oauth.resource},
                   {"authorization_servers", oauth.issuers},
                   {"bearer_methods_supported", {"header"}}};
  if (!oauth.scopes.empty()) metadata["scopes_supported"] = oauth.scopes;
  return {200, "application/json", client::ToText(metadata)};
}

HttpResponse Preflight() {
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "GET, POST, DELETE, OPTIONS"},
                      {"Access-Control-Allow-Headers",
                       "Authorization, Content-Type, Mcp-Session-Id, Mcp-Protocol-Version, Mcp-Method, "
                       "Mcp-Name, Last-Event-Id"},
                      {"Access-Control-Max-Age", "600"}}};
}

}  // namespace

Gateway::Gateway(client::ServiceClient& client, const std::string& token, std::optional<OAuthSettings> oauth)
    : client_(client),
      settings_(client.settings()),
      token_digest_(token.empty() ? "" : Sha256(token)),
      origins_(SplitList(settings_.http_allowed_origins)),
      oauth_(std::move(oauth)),
      limiter_(settings_.rate_limit_per_second) {}

HttpServer::Route Gateway::Route(const HttpHead& head) {
  std::map<std::string, std::string> headers = {{"Cache-Control", "no-store"}, {"Vary", "Origin"}};
  if (head.headers.contains("origin")) {
    const std::string origin = head.Header("origin");
    if (std::ranges::count(origins_, origin) == 0)
      return HttpError(403, "this origin is not among HTTP_ALLOWED_ORIGINS");
    headers.insert({{"Access-Control-Allow-Origin", origin},
                    {"Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate"}});
  }
  HttpServer::Route route = RouteAllowed(head);
  if (auto* answer = std::get_if<HttpResponse>(&route)) return With(std::move(*answer), headers);
  return [handler = std::get<HttpServer::BodyHandler>(std::move(route)), headers](const std::string& body) {
    return With(handler(body), headers);
  };
}

HttpServer::Route Gateway::RouteAllowed(const HttpHead& head) {
  if (head.method == "OPTIONS") return Preflight();
  if (head.path == "/mcp" || head.path == "/mcp/" || head.path == "/") return RouteMcp(head);
  if (head.method == "GET" && head.path == "/readyz") return Readiness();
  if (head.method == "GET" && oauth_ && head.path == MetadataPath(*oauth_)) return Metadata(*oauth_);
  return HttpError(404, "MCP is at /mcp");
}

HttpServer::Route Gateway::RouteMcp(const HttpHead& head) {
  absl::StatusOr<client::ServiceClient::Guest> guest = Identify(head);
  if (absl::IsUnauthenticated(guest.status())) return Challenge();
  if (!guest.ok()) {
    spdlog::error("cannot check a request: {}", Message(guest.status()));
    return With(HttpError(503, "the memory service does not answer"), {{"Retry-After", "1"}});
  }
  if (!limiter_.Admit(guest->id, absl::Now())) {
    return With(HttpError(429, fmt::format("this client is over its limit of {} requests a second",
                                           settings_.rate_limit_per_second)),
                {{"Retry-After", "1"}});
  }
  if (head.method != "POST")
    return With(HttpError(405, "there are no sessions or streams; use POST"), {{"Allow", "POST, OPTIONS"}});
  if (std::optional<HttpResponse> refusal = CheckMediaTypes(head)) return *std::move(refusal);
  return [this, head, guest = *std::move(guest)](const std::string& body) {
    if (settings_.http_body_limit_mode == "warn" && std::ssize(body) > settings_.http_max_body_bytes)
      spdlog::warn("a request of {} bytes is over HTTP_MAX_BODY_BYTES", body.size());
    client::ServiceClient client(client_, guest);
    return AnswerMessage(client, head, body);
  };
}

absl::StatusOr<client::ServiceClient::Guest> Gateway::Identify(const HttpHead& head) {
  constexpr size_t kLongestToken = 16 << 10;
  const std::string token(BearerToken(head.Header("authorization")));
  const bool open = settings_.allow_unauthenticated_http && token_digest_.empty();
  if ((token.empty() && !open) || token.size() > kLongestToken) return Unauthenticated("no token");
  v1::AuthenticateResponse who;
  RETURN_IF_ERROR(client::ServiceClient(client_, {.token = token})
                      .Call(proto::Method("Authenticate"), v1::AuthenticateRequest(), who));
  if (!who.checked() && !open && Sha256(token) != token_digest_) return Unauthenticated("another token");
  return client::ServiceClient::Guest{token, who.caller(), who.own_agent()};
}

// Unauthenticated also shows that the service is up.
HttpResponse Gateway::Readiness() {
  if (draining_) return HttpError(503, "stopping");
  v1::AuthenticateResponse who;
  const absl::Status status =
      client::ServiceClient(client_, {})
          .CallWithin(absl::Seconds(2), proto::Method("Authenticate"), v1::AuthenticateRequest(), who);
  if (status.ok() || absl::IsUnauthenticated(status)) return {200, "text/plain", "ok\n"};
  return HttpError(503, "the memory service does not answer");
}

HttpResponse Gateway::Challenge() const {
  std::string challenge = "Bearer";
  if (oauth_) {
    challenge += fmt::format(R"( resource_metadata="{}{}")",
                             oauth_->resource.substr(0, PathStart(oauth_->resource)), MetadataPath(*oauth_));
    if (!oauth_->scopes.empty())
      challenge += fmt::format(R"(, scope="{}")", absl::StrJoin(oauth_->scopes, " "));
  }
  return With(HttpError(401, "unauthorized"), {{"WWW-Authenticate", challenge}});
}

}  // namespace remora::shim
