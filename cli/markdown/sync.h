// One sync of a folder with the store. The store is changed first, then the files, then the base, and every
// step can be repeated, so a crash between two of them loses and doubles nothing.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/markdown/folder.h"
#include "cli/markdown/store_link.h"

namespace remora::cli::files {

struct Report {
  struct Entry {
    std::string what;  // "added", "edited", "moved", "retired", "restored" or "conflict".
    int64_t id = 0;    // 0 for an addition in a dry run.
    std::string where;
    std::string text;
    int64_t rival = 0;  // Of a conflict.
  };

  std::vector<Entry> changes;
  std::set<std::string> notes;
  std::set<std::string> written;
  std::set<std::string> removed;
  Run run;
  int64_t memories = 0;
  int64_t files = 0;
};

// Fills `report` with what was done, even if it then fails. While a file cannot be read, nothing is changed:
// a memory that seems removed may have been moved there.
absl::Status Sync(const Folder& folder, StoreLink& store, bool dry_run, Report& report);

}  // namespace remora::cli::files
