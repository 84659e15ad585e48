#include "index-service/rpc/guard/pause_scope.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/policy.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;

void WriteOverview(const OperatingContext& context, const access::Caller& caller,
                   v1::OperatingContextResponse::Overview& out) {
  out.set_instructions_summary(context.summary);
  out.mutable_registry()->mutable_project_ids()->Assign(context.projects.begin(), context.projects.end());
  out.mutable_registry()->set_enforce(context.enforce);
  for (const auto& [agent, project] : context.defaults) {
    if (caller.is_local || caller.grants.On(agent) >= access::Level::kRead)
      (*out.mutable_defaults())[agent] = project;
  }
  for (const auto& [name, body] : context.doctrine) out.add_doctrine_sections(name);
}

absl::Status WriteSection(const OperatingContext& context, const std::string& section,
                          v1::OperatingContextResponse& out) {
  if (const auto found = context.doctrine.find(section); found != context.doctrine.end()) {
    out.set_section(section);
    out.set_body(found->second);
    return absl::OkStatus();
  }
  v1::Failure details;
  for (const auto& [name, body] : context.doctrine) details.add_doctrine_sections(name);
  return proto::WithDetails(NotFound("the operating context has no such section"), details);
}

class PolicyService final : public GuardedService<v1::Policy> {
 public:
  using GuardedService::GuardedService;

  grpc::Status PausePersistence(ServerContext* context, const v1::PauseRequest* request,
                                v1::PauseResponse* out) override {
    return Serve(__func__, context, request, out, [&](const AdmittedCall& call, const auto& in) {
      const PauseScope pause(core(), *context, call.caller, in.session_key());
      out->set_paused(true);
      out->set_expires_at(FormatTimestamp(core().now() + absl::Seconds(in.ttl_seconds())));
      out->set_ttl_seconds(in.ttl_seconds());
      out->set_scope(pause.name());
      return pause.PauseFor(absl::Seconds(in.ttl_seconds()));
    });
  }

  grpc::Status ResumePersistence(ServerContext* context, const v1::SessionRequest* request,
                                 v1::ResumeResponse* out) override {
    return Serve(__func__, context, request, out, [&](const AdmittedCall& call, const auto& in) {
      const PauseScope pause(core(), *context, call.caller, in.session_key());
      out->set_was_active(call.paused);
      out->set_scope(pause.name());
      return pause.PauseFor(absl::ZeroDuration());
    });
  }

  grpc::Status GetPersistenceStatus(ServerContext* context, const v1::SessionRequest* request,
                                    v1::PersistenceStatus* out) override {
    return Serve(__func__, context, request, out,
                 [&](const AdmittedCall& call, const auto& in) -> absl::Status {
                   const PauseScope pause(core(), *context, call.caller, in.session_key());
                   ASSIGN_OR_RETURN(const absl::Duration left, pause.TimeLeft());
                   out->set_scope(pause.name());
                   out->set_paused(left > absl::ZeroDuration());
                   if (!out->paused()) return absl::OkStatus();
                   out->set_expires_at(FormatTimestamp(core().now() + left));
                   out->set_ttl_remaining_seconds(absl::ToInt64Seconds(left));
                   return absl::OkStatus();
                 });
  }

  grpc::Status GetOperatingContext(ServerContext* context, const v1::OperatingContextRequest* request,
                                   v1::OperatingContextResponse* out) override {
    return Serve(__func__, context, request, out, [&](const AdmittedCall& call, const auto& in) {
      const auto current = projects().Current();
      if (!current.ok()) {
        v1::Failure details;
        details.set_enabled(false);
        return proto::WithDetails(current.status(), details);
      }
      out->set_context_revision((*current)->revision);
      if (!in.section().empty()) return WriteSection(**current, in.section(), *out);
      WriteOverview(**current, call.caller, *out->mutable_overview());
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakePolicyService(Guard& guard) {
  return std::make_unique<PolicyService>(guard);
}

}  // namespace remora::rpc
