#pragma once

#include <absl/functional/function_ref.h>
#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>

#include "index-service/memory/core.h"
#include "index-service/rpc/lifetime.h"

namespace remora::rpc {

// The one way into a handler. It refuses an RPC that declares no access level, completes and checks the
// request as its proto says, keeps the service alive for the call, and turns the outcome into gRPC's.
class Guard {
 public:
  Guard(memory::Core& core, Lifetime& lifetime) : core_(core), lifetime_(lifetime) {}

  // `method` is the RPC's name. `request` is completed in place before `handle` runs.
  grpc::Status Serve(std::string_view method, const grpc::ServerContext& context,
                     google::protobuf::Message& request,
                     absl::FunctionRef<absl::Status(const memory::Call&)> handle);

  memory::Core& core() { return core_; }
  Lifetime& lifetime() { return lifetime_; }

 private:
  memory::Core& core_;
  Lifetime& lifetime_;
};

// The base of every service: a generated one whose handlers go through the guard.
template <typename Generated>
class GuardedService : public Generated::Service {
 public:
  explicit GuardedService(Guard& guard) : guard_(guard) {}

 protected:
  // `handle` takes the call and the completed request, and fills `response`, whose `ok` is set for it.
  template <typename Request, typename Response, typename Handler>
  grpc::Status Serve(std::string_view method, const grpc::ServerContext* context, const Request* request,
                     Response* response, Handler handle) {
    if constexpr (requires { response->set_ok(true); }) response->set_ok(true);
    Request completed = *request;
    return guard_.Serve(method, *context, completed,
                        [&](const memory::Call& call) { return handle(call, std::as_const(completed)); });
  }

  memory::Core& core() { return guard_.core(); }
  Lifetime& lifetime() { return guard_.lifetime(); }

 private:
  Guard& guard_;
};

}  // namespace remora::rpc
