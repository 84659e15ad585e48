#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/store/record_ref.h"
#include "index-service/memory/core/core.h"

namespace remora::memory {

struct ForgetQuery {
  std::string agent;
  // Exactly one of these three.
  std::vector<std::string> refs;
  std::string conversation;
  std::string project;
  bool include_locked = false;
  bool dry_run = false;
};

struct Forgotten {
  struct Row {
    RecordRef ref;
    std::string_view what;
    std::string glimpse;
    bool locked = false;
  };

  std::map<std::string_view, int64_t> counts;  // By `what`.
  int64_t locked = 0;
  std::vector<Row> rows;  // In a dry run: the first hundred, curated ones first.
  std::vector<std::string> not_found;
};

// Erases the records, all or none, and scrubs their text from the store's files before it returns. A turn and
// whatever was taken from it go together. A conversation, or what was said in a project until now, is never
// captured again. FailedPrecondition: some are locked.
absl::StatusOr<Forgotten> Forget(Core& core, const Call& call, const ForgetQuery& query);

}  // namespace remora::memory
