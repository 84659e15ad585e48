#include "index-service/rpc/network_door.h"

#include <absl/time/clock.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>

#include "common/os/process.h"
#include "common/settings/tls_files.h"
#include "common/status.h"
#include "proto/schema.h"

namespace remora::rpc {
namespace {

// Above the longest line of an import, with the batch that it ends.
constexpr int kLargestMessageBytes = 20 << 20;
constexpr size_t kMostBufferedBytes = size_t{512} << 20U;
constexpr int kSpareThreads = 16;
constexpr int kMostCallsPerConnection = 128;

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsFor(const Settings& settings) {
  ASSIGN_OR_RETURN(const std::optional<KeyPair> pair, ServerKeyPair(settings));
  ASSIGN_OR_RETURN(const std::string authorities, ReadPem("TLS_CLIENT_CA_FILE", settings.tls_client_ca_file));
  if (!pair) {
    if (!authorities.empty())
      return InvalidArgument("TLS_CLIENT_CA_FILE needs TLS_CERT_FILE and TLS_KEY_FILE");
    if (settings.allow_plaintext) return grpc::InsecureServerCredentials();
    return FailedPrecondition(
        "LISTEN needs TLS: set TLS_CERT_FILE and TLS_KEY_FILE, or, on a network that you trust, "
        "ALLOW_PLAINTEXT=true");
  }
  grpc::SslServerCredentialsOptions options(authorities.empty()
                                                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = authorities;
  options.pem_key_cert_pairs = {{pair->key, pair->certificates}};
  return grpc::SslServerCredentials(options);
}

void SetLimits(const Settings& settings, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kLargestMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota("network")
                               .Resize(kMostBufferedBytes)
                               .SetMaxThreads(static_cast<int>(settings.max_connections) + kSpareThreads));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMostCallsPerConnection);
  builder.AddChannelArgument(GRPC_ARG_MAX_METADATA_SIZE, proto::kMaxMetadataBytes);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 300'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
}

}  // namespace

absl::StatusOr<std::unique_ptr<NetworkDoor>> NetworkDoor::Prepare(const Settings& settings,
                                                                  grpc::ServerBuilder& builder) {
  ASSIGN_OR_RETURN(auto credentials, CredentialsFor(settings));
  absl::StatusOr<TcpListener> listener = TcpListener::Open(settings.listen);
  RETURN_IF_ERROR(Annotate(listener.status(), "LISTEN"));
  SetLimits(settings, builder);
  auto acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, std::move(credentials));
  return std::unique_ptr<NetworkDoor>(new NetworkDoor(*std::move(listener), std::move(acceptor),
                                                      static_cast<size_t>(settings.max_connections)));
}

void NetworkDoor::Open() {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { listener_.Shut(); });
    while (WaitReadable(listener_.socket, absl::InfiniteFuture()) && !stop.stop_requested()) {
      if (std::optional<File> connection = listener_.Accept()) {
        Admit(*std::move(connection));
      } else {
        absl::SleepFor(absl::Milliseconds(10));  // The process may be out of descriptors.
      }
    }
  });
}

void NetworkDoor::Admit(File connection) {
  if (handed_over_.size() >= max_connections_)
    std::erase_if(handed_over_,
                  [](const auto& entry) { return SocketIdentity(entry.first) != entry.second; });
  if (handed_over_.size() >= max_connections_) return;
  handed_over_[connection.descriptor()] = SocketIdentity(connection.descriptor());
  Acceptor::NewConnectionParameters parameters;
  parameters.listener_fd = listener_.socket.descriptor();
  parameters.fd = connection.Release();
  acceptor_->HandleNewConnection(&parameters);
}

}  // namespace remora::rpc
