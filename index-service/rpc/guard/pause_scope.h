#pragma once

#include <grpcpp/server_context.h>

#include <string>

#include "index-service/access/caller.h"
#include "index-service/memory/core/core.h"

namespace remora::rpc {

// The pause that a call is under: its session key's, or without one its client's own. Never the service's,
// which other clients share.
class PauseScope {
 public:
  PauseScope(memory::Core& core, grpc::ServerContext& context, const access::Caller& caller,
             std::string_view session_key);

  // Empty for the client's own.
  const std::string& session() const { return session_; }
  const char* name() const { return session_.empty() ? "process" : "session"; }

  // Zero or less if writes are not paused.
  absl::StatusOr<absl::Duration> TimeLeft() const;
  // Replaces the deadline; zero ends the pause.
  absl::Status PauseFor(absl::Duration duration) const;

 private:
  memory::Core& core_;
  grpc::ServerContext& context_;
  std::string session_;
  std::string row_;  // Names the pause in the store; empty if the client holds it.
};

}  // namespace remora::rpc
