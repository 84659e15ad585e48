#include "index-service/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "index-service/rpc/services.h"
#include "proto/schema.h"

namespace remora::rpc {
namespace {

constexpr absl::Duration kDrainTime = absl::Seconds(10);
constexpr absl::Duration kFlushTime = absl::Milliseconds(50);
// Beyond gRPC's default of two, so that a burst of calls does not start and end a thread for each.
constexpr int kMostIdleThreads = 8;

class GrpcServer final : public Server {
 public:
  GrpcServer(memory::Core& core, Lifetime& lifetime, Grants grants, const ServiceFacts& facts)
      : guard_(core, lifetime, std::move(grants)) {
    services_.push_back(MakePolicyService(guard_));
    services_.push_back(MakeAssociationsService(guard_));
    services_.push_back(MakeUpdatesService(guard_));
    services_.push_back(MakeMirrorService(guard_));
    services_.push_back(MakeMemoriesService(guard_));
    services_.push_back(MakeEpisodesService(guard_));
    services_.push_back(MakeCalibrationService(guard_));
    services_.push_back(MakeAgentsService(guard_));
    services_.push_back(MakeSearchService(guard_));
    services_.push_back(MakeDashboardService(guard_));
    services_.push_back(MakeContentsService(guard_));
    services_.push_back(MakeReconstructionService(guard_));
    services_.push_back(MakeBriefingService(guard_));
    services_.push_back(MakeConversationsService(guard_));
    services_.push_back(MakeCurationService(guard_));
    services_.push_back(MakeConsolidationService(guard_));
    services_.push_back(MakeTransferService(guard_, facts.store));
    services_.push_back(MakeHealthService(guard_, facts.store));
    services_.push_back(MakeControlService(guard_, facts));
  }

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    // gRPC's own draining also waits for every connection to answer, which an idle client's never does. So we
    // turn new clients towards a successor, wait for the calls, and give gRPC only the time to send their
    // replies.
    std::error_code ignored;
    if (IdentifyFile(socket_) == socket_identity_) std::filesystem::remove(socket_, ignored);
    guard_.lifetime().AwaitCalls(kDrainTime);
    server_->Shutdown(absl::ToChronoTime(absl::Now() + kFlushTime));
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
    socket_ = socket;
    socket_identity_ = IdentifyFile(socket);
    return server_ == nullptr ? FailedPrecondition("cannot listen on {}", socket.string()) : absl::OkStatus();
  }

 private:
  Guard guard_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::filesystem::path socket_;
  std::optional<FileIdentity> socket_identity_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> StartServer(memory::Core& core, Lifetime& lifetime,
                                                    const std::filesystem::path& socket,
                                                    const ServiceFacts& facts) {
  ASSIGN_OR_RETURN(Grants grants, LocalGrants(core.settings()));
  auto server = std::make_unique<GrpcServer>(core, lifetime, std::move(grants), facts);
  RETURN_IF_ERROR(server->Listen(socket));
  return server;
}

}  // namespace remora::rpc
