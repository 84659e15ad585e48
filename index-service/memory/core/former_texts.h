// What an agent's memories used to say. A turn that says the same is outdated with them. That is decided when
// the turn is read, so it holds for one that is captured or imported later, and ends with an undo.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"
#include "index-service/text/memory_matcher.h"
#include "index-service/text/prose.h"

namespace remora::memory {

struct Outdated {
  text::SentenceSet sentences;
  std::optional<storage::Memory> current;  // What holds instead, unless the memory was only retired.
};

// A cache of the superseded, retired and edited texts of each agent: the latest thousands. Thread-safe.
class FormerTexts {
 public:
  class Set {
   public:
    // Nullopt unless `prose`, which was said in `project` at `said`, says one of them.
    absl::StatusOr<std::optional<Outdated>> Check(storage::Connection& snapshot, const text::Prose& prose,
                                                  std::string_view project, absl::Time said,
                                                  absl::Time now) const;
    bool empty() const { return entries_.empty(); }

   private:
    friend class FormerTexts;

    struct Entry {
      int64_t memory = 0;
      std::string project;
      absl::Time written;
      absl::Time ended;
      std::shared_ptr<const text::MemoryMatcher> matcher;
    };

    std::string agent_;
    std::string stamp_;
    std::vector<Entry> entries_;
    absl::flat_hash_map<uint64_t, std::shared_ptr<const text::MemoryMatcher>>
        matchers_;  // By the hash of the text.
    absl::flat_hash_map<uint64_t, std::vector<size_t>> by_term_;
  };

  absl::StatusOr<std::shared_ptr<const Set>> Of(storage::Connection& snapshot, const std::string& agent);

 private:
  static absl::Status Load(storage::Connection& snapshot, const Set* earlier, Set& set);

  absl::Mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<const Set>> sets_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::memory
