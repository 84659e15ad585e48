#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/synchronization/mutex.h>

#include <optional>
#include <string>

#include "embed-client/embedder.h"

namespace remora::memory {

struct Advisory {
  bool fault = false;  // Otherwise a hint: recall by words alone is configured, or temporary.
  std::string reason;
  std::string evidence;
  std::string runbook;
};

// The notice for a deep recall whose reranker failed.
Advisory NotReranked(const embed::EmbedderState& reranker, const absl::Status& failure);

// Words the notice on a recall that had no vectors. Each client gets the full runbook once per outage, and
// a reminder after that. Thread-safe.
class Advisor {
 public:
  // `failure` is why the query has no vector, or OK; `failed_queries` is how many in a row had none.
  std::optional<Advisory> Advise(const std::string& client, const embed::EmbedderState& state,
                                 const absl::Status& failure, int64_t failed_queries);

 private:
  absl::Mutex mutex_;
  absl::flat_hash_set<std::pair<std::string, bool>> told_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::memory
