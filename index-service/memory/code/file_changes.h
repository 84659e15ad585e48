// Keeping memories in step with what a client finds in their repository.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::code {

// The project's own curated memories that hold and have files, except imported commit messages. A global
// one's files are those of every repository, so no single one can say what has become of them.
absl::StatusOr<std::vector<storage::Memory>> TiedMemories(memory::Core& core, const std::string& agent,
                                                          const std::string& project);

// Of all that a client's finding rests on.
int64_t VersionOf(const storage::Memory& memory);

struct Finding {
  int64_t id = 0;
  int64_t version = 0;
  std::vector<std::string> new_files;  // The most wanted first.
  Drift drift = Drift::kNone;
};

// Returns how many applied: not those whose memory has changed or gone. None counts as an edit.
absl::StatusOr<int64_t> ApplyFindings(memory::Core& core, const memory::Call& call, const std::string& agent,
                                      const std::string& project, std::span<const Finding> findings);

}  // namespace remora::code
