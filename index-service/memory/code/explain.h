// What is remembered of one file or folder.
#pragma once

#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::code {

struct FileName {
  std::string path;                           // From the project's root.
  absl::Time until = absl::InfiniteFuture();  // From then on it has been another file's.
  bool is_unique = false;                     // Its last part alone names it.
};

struct FileQuestion {
  std::string agent;
  std::string project;
  std::string root;
  std::vector<FileName> names;
};

// Each is newest first.
struct Explanation {
  std::vector<storage::Memory> memories;  // Curated ones that hold, and are tied to it or name it.
  std::vector<storage::Episode> digests;  // Of the conversations that edited it.
};

absl::StatusOr<Explanation> Explain(memory::Core& core, const FileQuestion& question);

// The hash, if `memory` is an imported commit message; otherwise empty.
std::string CommitOf(const storage::Memory& memory);

}  // namespace remora::code
