#pragma once

#include <absl/time/time.h>
#include <google/protobuf/message.h>

#include <functional>
#include <memory>

#include "common/serving/rate_limiter.h"
#include "index-service/access/alias_ledger.h"
#include "index-service/access/authenticator.h"
#include "index-service/memory/core/core.h"
#include "remora/v1/notices.pb.h"

namespace remora::rpc {

// Authenticates callers, limits their rate and resolves "@me". The socket and the TCP port share one.
// Thread-safe.
class Identities {
 public:
  // Fails on a fault in the ACL file or the ledger of aliases, or if an agent's name would clash with an
  // alias.
  static absl::StatusOr<std::unique_ptr<Identities>> Open(memory::Core& core);

  // A user who is confined to one agent comes back with no other grant.
  absl::StatusOr<access::Caller> Identify(access::Door door, const std::optional<std::string>& authorization);

  // ResourceExhausted: a remote caller is over its rate.
  absl::Status Pace(const access::Caller& caller);

  // Replaces "@me" in `request`, issuing the alias if need be.
  absl::Status ResolveAgents(access::Caller& caller, google::protobuf::Message& request,
                             v1::Notices& notices);

  bool asks_for_tokens() const { return authenticator_->asks_for_tokens(); }

 private:
  Identities(std::unique_ptr<access::Authenticator> authenticator, std::filesystem::path ledger, int64_t rate)
      : authenticator_(std::move(authenticator)), aliases_(std::move(ledger)), rate_(rate), limiter_(rate) {}

  absl::Status CheckNoClash(memory::Core& core);

  const std::unique_ptr<access::Authenticator> authenticator_;
  access::AliasLedger aliases_;
  const int64_t rate_;
  RateLimiter limiter_;
};

}  // namespace remora::rpc
