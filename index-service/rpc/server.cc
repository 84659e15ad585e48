#include "index-service/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "index-service/rpc/services.h"
#include "proto/schema.h"

namespace remora::rpc {
namespace {

constexpr absl::Duration kDrainTime = absl::Seconds(10);
// Beyond gRPC's default of two, so that a burst of calls does not start and end a thread for each.
constexpr int kMostIdleThreads = 8;

class GrpcServer final : public Server {
 public:
  GrpcServer(memory::Core& core, Lifetime& lifetime, const ServiceFacts& facts) : guard_(core, lifetime) {
    services_.push_back(MakeMemoriesService(guard_));
    services_.push_back(MakeEpisodesService(guard_));
    services_.push_back(MakeCalibrationService(guard_));
    services_.push_back(MakeAgentsService(guard_));
    services_.push_back(MakeSearchService(guard_));
    services_.push_back(MakeContentsService(guard_));
    services_.push_back(MakeReconstructionService(guard_));
    services_.push_back(MakeTransferService(guard_, facts.store.parent_path()));
    services_.push_back(MakeControlService(guard_, facts));
  }

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(absl::ToChronoTime(absl::Now() + kDrainTime));
  }

  absl::Status Listen(const std::filesystem::path& socket) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    // Only the user can enter the socket's folder.
    builder.AddListeningPort("unix:" + socket.string(), grpc::InsecureServerCredentials());
    builder.SetMaxReceiveMessageSize(proto::kMaxMessageBytes);
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMostIdleThreads);
    for (const auto& service : services_) builder.RegisterService(service.get());
    server_ = builder.BuildAndStart();
    return server_ == nullptr ? FailedPrecondition("cannot listen on {}", socket.string()) : absl::OkStatus();
  }

 private:
  Guard guard_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> StartServer(memory::Core& core, Lifetime& lifetime,
                                                    const std::filesystem::path& socket,
                                                    const ServiceFacts& facts) {
  auto server = std::make_unique<GrpcServer>(core, lifetime, facts);
  RETURN_IF_ERROR(server->Listen(socket));
  return server;
}

}  // namespace remora::rpc
