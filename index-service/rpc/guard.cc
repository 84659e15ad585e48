#include "index-service/rpc/guard.h"

#include <spdlog/spdlog.h>

#include "common/utf8.h"
#include "proto/schema.h"

namespace remora::rpc {
namespace {

// A status travels in a header, and gRPC drops the call if that is large.
constexpr size_t kLongestMessage = 600;

std::string Metadata(const grpc::ServerContext& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  return found == context.client_metadata().end() ? ""
                                                  : std::string(found->second.data(), found->second.size());
}

bool IsOurFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsDataLoss(status) || absl::IsResourceExhausted(status);
}

}  // namespace

grpc::Status Guard::Serve(std::string_view method, const grpc::ServerContext& context,
                          google::protobuf::Message& request,
                          absl::FunctionRef<absl::Status(const memory::Call&)> handle) {
  const Lifetime::Hold hold(lifetime_);
  const absl::Time start = absl::Now();
  const absl::Status status = [&] {
    if (proto::Method(method).options().GetExtension(v1::access) == v1::ACCESS_UNDECLARED) {
      return PermissionDenied("{} declares no access level", method);
    }
    RETURN_IF_ERROR(proto::CompleteAndCheck(request));
    return handle({.deadline = absl::FromChrono(context.deadline()),
                   .request_id = Metadata(context, proto::kRequestIdKey),
                   .client = Metadata(context, proto::kClientKey)});
  }();
  if (IsOurFault(status)) spdlog::error("{} failed: {}", method, Message(status));
  spdlog::debug("{}: {} in {:.2f} ms", method, absl::StatusCodeToString(status.code()),
                absl::ToDoubleMilliseconds(absl::Now() - start));
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(utf8::Prefix(utf8::Repair(Message(status)), kLongestMessage))};
}

}  // namespace remora::rpc
