#include "index-service/memory/briefing/guards.h"
#include "index-service/rpc/messages/request_scope.h"
#include "index-service/rpc/messages/trait_messages.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/guards.grpc.pb.h"

namespace remora::rpc {
namespace {

void WriteGuarded(const briefing::GuardedMemory& guarded, v1::GuardedMemory& out) {
  out.set_ref(guarded.memory.ref().ToString());
  out.set_content(guarded.memory.content);
  out.set_project_id(guarded.memory.project);
  for (const triggers::CommandTrigger& command : guarded.triggers.commands) out.add_commands(command.text);
  out.mutable_files()->Assign(guarded.triggers.files.begin(), guarded.triggers.files.end());
}

class GuardsService final : public GuardedService<v1::Guards> {
 public:
  using GuardedService::GuardedService;

  grpc::Status SetGuard(grpc::ServerContext* context, const v1::SetGuardRequest* request,
                        v1::SetGuardResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& call, const auto& in) -> absl::Status {
          const briefing::GuardChange change{.agent = in.agent_id(),
                                             .id = in.memory_id(),
                                             .guard = in.guard(),
                                             .edits = ReadEdits(in.edits()),
                                             .dry_run = in.dry_run()};
          ASSIGN_OR_RETURN(const briefing::GuardChanged changed, briefing::SetGuard(core(), call, change));
          out->set_run(changed.run);
          WriteGuarded(changed, *out->mutable_memory());
          return absl::OkStatus();
        });
  }

  grpc::Status ListGuards(grpc::ServerContext* context, const v1::ListGuardsRequest* request,
                          v1::ListGuardsResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
                   ASSIGN_OR_RETURN(const auto guards,
                                    briefing::ListGuards(core(), index_, in.agent_id(), ProjectOf(in)));
                   for (const briefing::GuardedMemory& guarded : guards)
                     WriteGuarded(guarded, *out->add_guards());
                   return absl::OkStatus();
                 });
  }

 private:
  briefing::TriggerIndex index_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeGuardsService(Guard& guard) {
  return std::make_unique<GuardsService>(guard);
}

}  // namespace remora::rpc
