#include "index-service/rpc/guard/pause_scope.h"

#include "common/utf8.h"
#include "index-service/memory/core/pauses.h"
#include "index-service/rpc/guard/call_metadata.h"
#include "proto/schema.h"

namespace remora::rpc {

PauseScope::PauseScope(memory::Core& core, grpc::ServerContext& context, const access::Caller& caller,
                       std::string_view session_key)
    : core_(core), context_(context), session_(utf8::Trim(session_key)) {
  if (session_ == "transport") session_.clear();  // CPersona's name for having no key.
  row_ = session_;
  if (row_.empty() && !Metadata(context, proto::kStatelessKey).empty())
    row_ = " " + caller.Key();  // Session keys are trimmed, so this cannot clash with one.
}

absl::StatusOr<absl::Duration> PauseScope::TimeLeft() const {
  if (row_.empty()) {
    return ParseTimestamp(Metadata(context_, proto::kPausedUntilKey)).value_or(absl::UnixEpoch()) -
           core_.now();
  }
  ASSIGN_OR_RETURN(const absl::Time until, memory::SessionPausedUntil(core_, row_));
  return until - core_.now();
}

absl::Status PauseScope::PauseFor(absl::Duration duration) const {
  const absl::Time until = duration > absl::ZeroDuration() ? core_.now() + duration : absl::UnixEpoch();
  if (!row_.empty()) return memory::PauseSessionUntil(core_, row_, until);
  context_.AddTrailingMetadata(proto::kPausedUntilKey, FormatTimestamp(until));
  return absl::OkStatus();
}

}  // namespace remora::rpc
