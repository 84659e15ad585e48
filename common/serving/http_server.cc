#include "common/serving/http_server.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/synchronization/mutex.h>
#include <microhttpd.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "common/status.h"
#include "common/utf8.h"

namespace remora {
namespace {

constexpr absl::Duration kDrainTime = absl::Seconds(10);
constexpr intptr_t kSilenceSeconds = 30;
constexpr intptr_t kLargestHeadBytes = 32 << 10;
// This many connections over the limit get a 503. Further ones are closed without a response.
constexpr size_t kSpareConnections = 32;

HttpHead ReadHead(MHD_Connection* connection, const char* method, const char* path) {
  HttpHead head{method, path};
  const auto add = [](void* headers, MHD_ValueKind /*kind*/, const char* name, const char* value) {
    const auto [header, is_first] =
        static_cast<decltype(HttpHead::headers)*>(headers)->try_emplace(absl::AsciiStrToLower(name));
    if (!is_first) header->second += ", ";
    if (value != nullptr) header->second += value;
    return MHD_YES;
  };
  MHD_get_connection_values(connection, MHD_HEADER_KIND, add, &head.headers);
  return head;
}

class MicroHttpServer final : public HttpServer {
 public:
  MicroHttpServer(TcpListener listener, Options options, Router router)
      : listener_(std::move(listener)), options_(std::move(options)), router_(std::move(router)) {}

  ~MicroHttpServer() override {
    if (daemon_ == nullptr) return;
    MHD_quiesce_daemon(daemon_);  // After this the library no longer closes the socket; listener_ does.
    {
      const auto idle = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return requests_ == 0; };
      const absl::MutexLock lock(&mutex_);
      mutex_.AwaitWithTimeout(absl::Condition(&idle), kDrainTime);
    }
    MHD_stop_daemon(daemon_);
  }

  absl::Status Listen() {
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    std::vector<MHD_OptionItem> items = {
        {MHD_OPTION_LISTEN_SOCKET, listener_.socket.descriptor(), nullptr},
        {MHD_OPTION_CONNECTION_LIMIT, static_cast<intptr_t>(options_.max_connections + kSpareConnections),
         nullptr},
        {MHD_OPTION_CONNECTION_TIMEOUT, kSilenceSeconds, nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kLargestHeadBytes, nullptr},
        {MHD_OPTION_NOTIFY_CONNECTION, reinterpret_cast<intptr_t>(&OnConnection), this},
        {MHD_OPTION_NOTIFY_COMPLETED, reinterpret_cast<intptr_t>(&OnCompleted), this},
    };
    std::string versions = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
    if (options_.tls) {
      flags |= MHD_USE_TLS;
      items.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, options_.tls->certificates.data()});
      items.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, options_.tls->key.data()});
      items.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, versions.data()});
    }
    items.push_back({MHD_OPTION_END, 0, nullptr});
    daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, &OnRequest, this, MHD_OPTION_ARRAY, items.data(),
                               MHD_OPTION_END);
    if (daemon_ != nullptr) return absl::OkStatus();
    return FailedPrecondition("cannot serve HTTP on {}{}", listener_.address,
                              options_.tls ? "; is TLS_KEY_FILE the key of TLS_CERT_FILE?" : "");
  }

 private:
  struct Exchange {
    BodyHandler handler;
    std::string body;
    size_t received = 0;
  };

  // A connection that is over the limit is marked by a context that is not null.
  static void OnConnection(void* self, MHD_Connection* /*connection*/, void** context,
                           MHD_ConnectionNotificationCode code) {
    MicroHttpServer& server = *static_cast<MicroHttpServer*>(self);
    const absl::MutexLock lock(&server.mutex_);
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
      if (*context == nullptr) --server.connections_;
    } else if (server.connections_ < server.options_.max_connections) {
      ++server.connections_;
    } else {
      *context = self;
    }
  }

  // Called for the head, for each part of the body, and once more at its end.
  static MHD_Result OnRequest(void* self, MHD_Connection* connection, const char* path, const char* method,
                              const char* /*version*/, const char* data, size_t* size, void** context) {
    MicroHttpServer& server = *static_cast<MicroHttpServer*>(self);
    const size_t limit = server.options_.max_body_bytes;
    if (*context == nullptr) {
      Exchange& exchange = server.Begin(context);
      Route route = server.Screen(connection, ReadHead(connection, method, path));
      if (auto* refusal = std::get_if<HttpResponse>(&route))
        return server.Send(connection, std::move(*refusal));
      exchange.handler = std::get<BodyHandler>(std::move(route));
      return MHD_YES;
    }
    Exchange& exchange = *static_cast<Exchange*>(*context);
    if (*size == 0)
      return server.Send(connection,
                         exchange.received > limit ? server.TooLarge() : exchange.handler(exchange.body));
    exchange.received += *size;
    if (exchange.received <= limit) exchange.body.append(data, *size);
    *size = 0;
    if (server.options_.drain_large_bodies) return MHD_YES;
    // A chunked body can be answered only at its end. If that is far past the limit, drop the connection.
    constexpr size_t kMostDiscardedBytes = size_t{4} << 20U;
    return exchange.received <= limit + kMostDiscardedBytes ? MHD_YES : MHD_NO;
  }

  static void OnCompleted(void* self, MHD_Connection* /*connection*/, void** context,
                          MHD_RequestTerminationCode /*code*/) {
    const std::unique_ptr<Exchange> exchange(static_cast<Exchange*>(std::exchange(*context, nullptr)));
    MicroHttpServer& server = *static_cast<MicroHttpServer*>(self);
    const absl::MutexLock lock(&server.mutex_);
    if (exchange != nullptr) --server.requests_;
  }

  Exchange& Begin(void** context) {
    const absl::MutexLock lock(&mutex_);
    ++requests_;
    *context = new Exchange();  // OnCompleted deletes it.
    return *static_cast<Exchange*>(*context);
  }

  Route Screen(MHD_Connection* connection, const HttpHead& head) const {
    if (MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context != nullptr) {
      HttpResponse busy =
          HttpError(503, fmt::format("the limit of {} connections is reached", options_.max_connections));
      busy.headers.emplace("Retry-After", "1");
      return busy;
    }
    Route route = router_(head);
    if (uint64_t length = 0; std::holds_alternative<BodyHandler>(route) && !options_.drain_large_bodies &&
                             absl::SimpleAtoi(head.Header("content-length"), &length) &&
                             length > options_.max_body_bytes) {
      return TooLarge();
    }
    return route;
  }

  HttpResponse TooLarge() const {
    if (options_.too_large) return *options_.too_large;
    return HttpError(413,
                     fmt::format("the body is larger than the limit of {} bytes", options_.max_body_bytes));
  }

  MHD_Result Send(MHD_Connection* connection, HttpResponse response) const {
    MHD_Response* const reply =
        MHD_create_response_from_buffer(response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY);
    if (!response.content_type.empty()) response.headers["Content-Type"] = response.content_type;
    response.headers.insert(options_.headers.begin(), options_.headers.end());
    for (const auto& [name, value] : response.headers)
      MHD_add_response_header(reply, name.c_str(), value.c_str());
    const MHD_Result result = MHD_queue_response(connection, response.status, reply);
    MHD_destroy_response(reply);
    return result;
  }

  const TcpListener listener_;
  Options options_;
  const Router router_;
  MHD_Daemon* daemon_ = nullptr;
  absl::Mutex mutex_;
  size_t connections_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t requests_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(TcpListener listener, Options options,
                                                              Router router) {
  auto server = std::make_unique<MicroHttpServer>(std::move(listener), std::move(options), std::move(router));
  RETURN_IF_ERROR(server->Listen());
  return server;
}

HttpResponse HttpError(unsigned status, std::string_view text) {
  return {status, "application/json", nlohmann::json{{"error", utf8::Repair(text)}}.dump()};
}

}  // namespace remora
