#include "index-service/memory/core/pauses.h"

#include "common/hash.h"
#include "index-service/storage/tables/pause_table.h"

namespace remora::memory {
namespace {

constexpr int64_t kMostPauses = 256;

// A key may name a private conversation, so only its hash is stored.
std::string Hashed(std::string_view session_key) { return fmt::format("{:016x}", StableHash(session_key)); }

}  // namespace

absl::StatusOr<absl::Time> SessionPausedUntil(Core& core, std::string_view session_key) {
  return core.Read([&](storage::Connection& connection) {
    return storage::PauseTable(connection).Until(Hashed(session_key));
  });
}

absl::Status PauseSessionUntil(Core& core, std::string_view session_key, absl::Time until) {
  return core.Write([&](storage::Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const int64_t live,
                     storage::PauseTable(connection).Put(Hashed(session_key), until, core.now()));
    if (live <= kMostPauses) return absl::OkStatus();
    return FailedPrecondition("{} sessions are paused, which is the limit; resume one first", kMostPauses);
  });
}

}  // namespace remora::memory
