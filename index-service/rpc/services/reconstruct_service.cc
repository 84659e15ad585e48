#include "index-service/memory/core/input_checks.h"
#include "index-service/rpc/messages/recall_messages.h"
#include "index-service/rpc/messages/reconstruct_messages.h"
#include "index-service/rpc/messages/request_scope.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/reconstruct.grpc.pb.h"

namespace remora::rpc {
namespace {

using reconstruct::Mode;

absl::StatusOr<reconstruct::Asked> AskedIn(const v1::ReconstructRequest& in) {
  if (in.lite() && in.has_mode())
    return InvalidArgument("give mode or lite, not both; lite means mode \"lite\"");
  reconstruct::Asked asked;
  if (in.lite() || in.mode() == "lite") asked.mode = Mode::kLite;
  if (in.mode() == "pro") asked.mode = Mode::kPro;
  if (in.has_count()) asked.count = in.count();
  if (in.has_budget()) asked.budget = in.budget();
  if (in.has_top_k()) asked.top_k = in.top_k();
  if (in.has_max_hops()) asked.max_hops = in.max_hops();
  if (in.has_max_evidence()) asked.max_evidence = in.max_evidence();
  return asked;
}

v1::ReconstructResponse RefusalOf(const v1::ReconstructResponse& too_large) {
  v1::ReconstructResponse out;
  out.mutable_refusal()->set_error("cap_below_minimum");
  out.mutable_refusal()->set_detail(
      fmt::format("the first quote alone makes a reply of about {} tokens; call again without a mode",
                  too_large.used_tokens()));
  out.set_mode(too_large.mode());
  out.set_cap(too_large.cap());
  return out;
}

class ReconstructionService final : public GuardedService<v1::Reconstruction> {
 public:
  using GuardedService::GuardedService;

  grpc::Status Reconstruct(grpc::ServerContext* context, const v1::ReconstructRequest* request,
                           v1::ReconstructResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& call, const auto& in) -> absl::Status {
                   ASSIGN_OR_RETURN(const reconstruct::Asked asked, AskedIn(in));
                   memory::RecallQuery query{.agent = in.agent_id(),
                                             .text = in.query(),
                                             .scope = ScopeOf(in),
                                             .deep = in.deep(),
                                             .trace = in.trace()};
                   ASSIGN_OR_RETURN(query.time_cue, ReadTimeCue(in.time_cue()));
                   ASSIGN_OR_RETURN(query.scope.as_of, memory::ReadTime("as_of", in.as_of()));
                   const auto measure = [&](const reconstruct::Reconstruction& draft) {
                     return ResponseOf(draft, asked).used_tokens();
                   };
                   ASSIGN_OR_RETURN(const reconstruct::Reconstruction result,
                                    reconstruct::Reconstruct(core(), call, std::move(query), asked, measure));
                   const v1::ReconstructResponse response = ResponseOf(result, asked);
                   out->MergeFrom(response.used_tokens() > response.cap() && !in.trace() ? RefusalOf(response)
                                                                                         : response);
                   return absl::OkStatus();
                 });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeReconstructionService(Guard& guard) {
  return std::make_unique<ReconstructionService>(guard);
}

}  // namespace remora::rpc
