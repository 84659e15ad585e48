// What each rule, warning and lesson names, kept in memory because it is asked before every tool call.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <map>
#include <memory>
#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/tables/change_log.h"
#include "index-service/text/triggers/triggers.h"

namespace remora::briefing {

// Follows each agent's change log, so it sees every host's writes. Holds derived data only. Thread-safe.
class TriggerIndex {
 public:
  struct Entry {
    std::string project;
    bool is_guard = false;
    triggers::Triggers triggers;
  };
  using Entries = std::map<int64_t, Entry>;  // By the memory's id. Some may not hold now.

  // Runs `use` on the agent's entries, and on the snapshot that they agree with.
  absl::Status Read(memory::Core& core, const std::string& agent,
                    absl::FunctionRef<absl::Status(storage::Connection&, const Entries&)> use);

 private:
  struct OfAgent {
    absl::Mutex mutex;
    storage::LogPosition position ABSL_GUARDED_BY(mutex);
    Entries entries ABSL_GUARDED_BY(mutex);
  };

  std::shared_ptr<OfAgent> Find(const std::string& agent) ABSL_LOCKS_EXCLUDED(mutex_);

  absl::Mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<OfAgent>> agents_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::briefing
