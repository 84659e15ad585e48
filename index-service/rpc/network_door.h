#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/server_builder.h>

#include <map>
#include <memory>
#include <thread>

#include "common/os/tcp_socket.h"
#include "common/settings/settings.h"

namespace remora::rpc {

// A gRPC server's TCP port. It accepts the connections itself, because gRPC sets no limit on their number.
class NetworkDoor {
 public:
  // Takes the port, and gives `builder` the TLS and the limits that `settings` call for.
  static absl::StatusOr<std::unique_ptr<NetworkDoor>> Prepare(const Settings& settings,
                                                              grpc::ServerBuilder& builder);

  // Call once the server has been built. Destroy this before the server.
  void Open();

  const std::string& address() const { return listener_.address; }

 private:
  using Acceptor = grpc::experimental::ExternalConnectionAcceptor;

  NetworkDoor(TcpListener listener, std::unique_ptr<Acceptor> acceptor, size_t max_connections)
      : listener_(std::move(listener)), acceptor_(std::move(acceptor)), max_connections_(max_connections) {}

  void Admit(File connection);

  const TcpListener listener_;
  const std::unique_ptr<Acceptor> acceptor_;
  const size_t max_connections_;
  std::map<int, uint64_t>
      handed_over_;  // Descriptors, with what each stood for. gRPC may have closed them since.
  std::jthread thread_;
};

}  // namespace remora::rpc
