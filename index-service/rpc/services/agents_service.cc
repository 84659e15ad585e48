// An agent's profile, and erasing all that it has.
#include "index-service/memory/records/agents.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/agents.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;
using memory::Call;

class AgentsService final : public GuardedService<v1::Agents> {
 public:
  using GuardedService::GuardedService;

  grpc::Status GetProfile(ServerContext* context, const v1::GetProfileRequest* request,
                          v1::GetProfileResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(*out->mutable_profile(), memory::GetProfile(core(), in.agent_id()));
      return absl::OkStatus();
    });
  }

  grpc::Status UpdateProfile(ServerContext* context, const v1::UpdateProfileRequest* request,
                             v1::UpdateProfileResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const bool updated, memory::UpdateProfile(core(), call, in.agent_id(), in.profile()));
      out->set_profiles_updated(updated ? 1 : 0);
      if (!updated) out->set_reason("profile is blank, so the stored one was kept");
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteAgentData(ServerContext* context, const v1::DeleteAgentDataRequest* request,
                               v1::DeleteAgentDataResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const memory::ErasedCounts erased,
                       memory::DeleteAgentData(core(), call, in.agent_id(), in.include_locked()));
      out->set_agent_id(in.agent_id());
      out->set_deleted_memories(erased.memories);
      out->set_deleted_episodes(erased.episodes);
      out->set_deleted_profiles(erased.profiles);
      out->set_deleted_pending_tasks(erased.pending_tasks);
      out->set_deleted_locked(erased.locked);
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAgentsService(Guard& guard) {
  return std::make_unique<AgentsService>(guard);
}

}  // namespace remora::rpc
