#include <memory>

#include "common/clock.h"
#include "index-service/memory/records/projects.h"
#include "index-service/rpc/guard/guard.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/projects.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;
using memory::Call;

class ProjectsService final : public GuardedService<v1::Projects> {
 public:
  using GuardedService::GuardedService;

  grpc::Status IdentifyProject(ServerContext* context, const v1::IdentifyProjectRequest* request,
                               v1::IdentifyProjectResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      memory::Checkout checkout{.agent = in.agent_id(),
                                .id = in.id(),
                                .names = {in.names().begin(), in.names().end()},
                                .upstreams = {in.upstreams().begin(), in.upstreams().end()},
                                .root_commit = in.root_commit()};
      for (const auto& move : in.moves()) checkout.moves.push_back({move.token(), move.former()});
      ASSIGN_OR_RETURN(*out->mutable_project_id(), memory::IdentifyProject(core(), call, checkout));
      return absl::OkStatus();
    });
  }

  grpc::Status MoveProject(ServerContext* context, const v1::MoveProjectRequest* request,
                           v1::MoveProjectResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const int64_t moved,
                       memory::MoveProject(core(), call, {in.agent_id(), in.from(), in.to(), in.alias()}));
      out->set_moved(moved);
      return absl::OkStatus();
    });
  }

  grpc::Status ListProjects(ServerContext* context, const v1::ListProjectsRequest* request,
                            v1::ListProjectsResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const auto projects, memory::ListProjects(core(), in.agent_id()));
      for (const auto& [size, aliases] : projects) {
        v1::ListProjectsResponse::Project& project = *out->add_projects();
        project.set_project_id(size.project);
        project.set_memories(size.memories);
        project.set_turns(size.turns);
        project.set_episodes(size.episodes);
        if (size.newest > absl::UnixEpoch()) project.set_last_active(FormatInstant(size.newest));
        project.mutable_aliases()->Assign(aliases.begin(), aliases.end());
      }
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeProjectsService(Guard& guard) {
  return std::make_unique<ProjectsService>(guard);
}

}  // namespace remora::rpc
