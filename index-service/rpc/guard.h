#pragma once

#include <absl/functional/function_ref.h>
#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>

#include "index-service/memory/core.h"
#include "index-service/rpc/acl.h"
#include "index-service/rpc/lifetime.h"
#include "index-service/rpc/project_rules.h"

namespace remora::rpc {

// What the settings allow a client of the service's socket: everything, unless there is an ACL file.
absl::StatusOr<Grants> LocalGrants(const Settings& settings);

// The one way into a handler. In this order, it completes and checks the request as its proto says, applies
// access control and the operating context, removes secrets, applies the caller's pause, and turns the
// outcome into gRPC's.
class Guard {
 public:
  Guard(memory::Core& core, Lifetime& lifetime, Grants grants)
      : core_(core), lifetime_(lifetime), grants_(std::move(grants)), projects_(core.settings()) {}

  // `method` is the RPC's name. `request` is completed in place before `handle` runs, and `response` gets its
  // notices afterwards.
  grpc::Status Serve(std::string_view method, grpc::ServerContext& context,
                     google::protobuf::Message& request, google::protobuf::Message& response,
                     absl::FunctionRef<absl::Status(const memory::Call&)> handle);

  memory::Core& core() { return core_; }
  Lifetime& lifetime() { return lifetime_; }
  const Grants& grants() const { return grants_; }
  ProjectRules& projects() { return projects_; }

 private:
  absl::StatusOr<memory::Call> Admit(const google::protobuf::MethodDescriptor& method,
                                     grpc::ServerContext& context, google::protobuf::Message& request,
                                     v1::Notices& notices);

  memory::Core& core_;
  Lifetime& lifetime_;
  const Grants grants_;
  ProjectRules projects_;
};

// The base of every service: a generated one whose handlers go through the guard.
template <typename Generated>
class GuardedService : public Generated::Service {
 public:
  explicit GuardedService(Guard& guard) : guard_(guard) {}

 protected:
  // `handle` takes the call and the completed request, and fills `response`, whose `ok` is set for it.
  template <typename Request, typename Response, typename Handler>
  grpc::Status Serve(std::string_view method, grpc::ServerContext* context, const Request* request,
                     Response* response, Handler handle) {
    if constexpr (requires { response->set_ok(true); }) response->set_ok(true);
    Request completed = *request;
    return guard_.Serve(method, *context, completed, *response,
                        [&](const memory::Call& call) { return handle(call, std::as_const(completed)); });
  }

  memory::Core& core() { return guard_.core(); }
  Lifetime& lifetime() { return guard_.lifetime(); }
  const Grants& grants() const { return guard_.grants(); }
  ProjectRules& projects() { return guard_.projects(); }

 private:
  Guard& guard_;
};

}  // namespace remora::rpc
