#include "index-service/memory/core/pauses.h"

#include "common/hash.h"
#include "index-service/storage/tables/pause_table.h"

namespace remora::memory {
namespace {

constexpr int64_t kMostPauses = 256;

}  // namespace

absl::StatusOr<absl::Time> SessionPausedUntil(Core& core, std::string_view session_key) {
  return core.Read([&](storage::Connection& connection) {
    return storage::PauseTable(connection).Until(HexHash(session_key));
  });
}

// A key may name a private conversation, so only its hash is stored.
absl::Status PauseSessionUntil(Core& core, std::string_view session_key, absl::Time until) {
  return core.Write([&](storage::Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const int64_t live,
                     storage::PauseTable(connection).Put(HexHash(session_key), until, core.now()));
    if (live <= kMostPauses) return absl::OkStatus();
    return FailedPrecondition("{} sessions are paused, which is the limit; resume one first", kMostPauses);
  });
}

}  // namespace remora::memory
