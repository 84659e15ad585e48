// Undoing the import of a file or a repository.
#pragma once

#include <string>

#include "index-service/memory/sourced/sync.h"

namespace remora::sourced {

struct Dropped {
  int64_t removed = 0;
  int64_t kept = 0;  // The user has made them their own.
};

// Removes the origin's memories, or only those of `file`, and leaves no tombstone. It takes several
// transactions, and can be repeated after a failure.
absl::StatusOr<Dropped> Drop(memory::Core& core, const Origin& origin, const std::string& file, bool dry_run);

}  // namespace remora::sourced
