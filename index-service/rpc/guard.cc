#include "index-service/rpc/guard.h"

#include <spdlog/spdlog.h>

#include "common/utf8.h"
#include "index-service/rpc/access_rules.h"
#include "index-service/rpc/call_metadata.h"
#include "index-service/rpc/pause_scope.h"
#include "index-service/rpc/redaction.h"
#include "index-service/rpc/request_fields.h"

namespace remora::rpc {
namespace {

namespace pb = proto::pb;

// A status travels in headers, and gRPC drops the call if they are large.
constexpr size_t kLongestMessage = 600;
constexpr size_t kMostDetailBytes = 3000;

bool IsOurFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsDataLoss(status) || absl::IsResourceExhausted(status);
}

absl::Status SkippedByPause(absl::Duration time_left) {
  v1::Failure details;
  details.set_paused(true);
  return proto::WithDetails(
      absl::AbortedError(fmt::format("writes are paused for {} more seconds, so this one was "
                                     "skipped; resume_persistence ends the pause",
                                     absl::ToInt64Seconds(absl::Ceil(time_left, absl::Seconds(1))))),
      details);
}

// The labels are the word of the client's program, which a model cannot reach. The client is ours to know.
Provenance ProvenanceOf(const grpc::ServerContext& context, absl::Time now) {
  constexpr size_t kLongestLabel = 256;
  const auto label = [&](const char* key) {
    return std::string(utf8::Prefix(utf8::Repair(Metadata(context, key)), kLongestLabel));
  };
  const std::string conversation = label(proto::kConversationKey);
  return {.at = now,
          .client = kLocalClient,
          .host = label(proto::kHostKey),
          .conversation = conversation.empty() ? label(proto::kClientKey) : conversation};
}

void AddNotices(const v1::Notices& notices, pb::Message& response) {
  const pb::FieldDescriptor* field = FieldNamed(response, "notices");
  if (field != nullptr && notices.ByteSizeLong() > 0) {
    response.GetReflection()->MutableMessage(&response, field)->MergeFrom(notices);
  }
}

grpc::Status ToGrpc(const absl::Status& status, grpc::ServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  if (const std::string details = proto::DetailsOf(status).SerializeAsString();
      !details.empty() && details.size() <= kMostDetailBytes) {
    context.AddTrailingMetadata(proto::kFailureKey, details);
  }
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(utf8::Prefix(utf8::Repair(Message(status)), kLongestMessage))};
}

}  // namespace

absl::StatusOr<Grants> LocalGrants(const Settings& settings) {
  if (settings.acl_file.empty()) return Grants({{kEveryAgent, Level::kReadWrite}});
  ASSIGN_OR_RETURN(auto clients, ReadAcl(settings.acl_file, CurrentEnvironment()));
  using std::filesystem::perms;
  std::error_code ignored;
  if ((std::filesystem::status(settings.acl_file, ignored).permissions() & ~perms::owner_all) !=
      perms::none) {
    spdlog::warn("{} is open to other users; chmod 600 it", settings.acl_file.string());
  }
  return std::move(clients[kLocalClient]);
}

grpc::Status Guard::Serve(std::string_view method, grpc::ServerContext& context, pb::Message& request,
                          pb::Message& response,
                          absl::FunctionRef<absl::Status(const memory::Call&)> handle) {
  const Lifetime::Hold hold(lifetime_);
  const absl::Time start = absl::Now();
  const absl::Status status = [&]() -> absl::Status {
    if (lifetime_.ended()) return Unavailable("the service is stopping");
    v1::Notices notices;
    ASSIGN_OR_RETURN(const memory::Call call, Admit(proto::Method(method), context, request, notices));
    RETURN_IF_ERROR(handle(call));
    AddNotices(notices, response);
    return absl::OkStatus();
  }();
  if (IsOurFault(status)) spdlog::error("{} failed: {}", method, Message(status));
  spdlog::debug("{}: {} in {:.2f} ms", method, absl::StatusCodeToString(status.code()),
                absl::ToDoubleMilliseconds(absl::Now() - start));
  return ToGrpc(status, context);
}

absl::StatusOr<memory::Call> Guard::Admit(const pb::MethodDescriptor& method, grpc::ServerContext& context,
                                          pb::Message& request, v1::Notices& notices) {
  RETURN_IF_ERROR(proto::CompleteAndCheck(request));
  if (method.name() == "Store" && TextField(request, "agent_id").empty()) {
    if (const std::optional<std::string> only = grants_.OnlyWritable()) {
      SetTextField(request, "agent_id", *only);
      notices.set_resolved_agent_id(*only);
    }
  }
  RETURN_IF_ERROR(CheckAccess(method, request, kLocalClient, grants_));
  const bool writes = method.options().GetExtension(v1::skipped_by_pause);
  RETURN_IF_ERROR(projects_.Apply(request, writes, notices));
  if (core_.settings().redact_secrets) RETURN_IF_ERROR(Redact(request, notices));

  const PauseScope pause(core_, context, TextField(request, "session_key"));
  ASSIGN_OR_RETURN(const absl::Duration time_left, pause.TimeLeft());
  const bool paused = time_left > absl::ZeroDuration();
  if (paused && writes && !FlagField(request, "dry_run")) return SkippedByPause(time_left);
  return memory::Call{
      .deadline = absl::FromChrono(context.deadline()),
      .request_id = Metadata(context, proto::kRequestIdKey),
      .client = pause.session().empty() ? Metadata(context, proto::kClientKey) : pause.session(),
      .paused = paused,
      .by = ProvenanceOf(context, core_.now())};
}

}  // namespace remora::rpc
