#pragma once

#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::memory {

// Stands for the profile where a ref would. Its entries have the id 0.
inline constexpr std::string_view kProfileRef = "profile";

struct History {
  struct Entry {
    storage::Memory memory;  // With this entry's text and provenance.
    std::string_view status;
    bool earlier_text = false;
    bool cut = false;
  };

  std::vector<Entry> entries;  // Oldest first.
  int64_t omitted = 0;
};

// The chain that a memory is part of: every memory that its latest successor has replaced, each with its
// earlier texts. NotFound: `agent` has no such memory.
absl::StatusOr<History> GetHistory(Core& core, const std::string& agent, std::string_view ref);

}  // namespace remora::memory
