// What the files should say, once the store has taken their changes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/markdown/folder.h"

namespace remora::cli::files {

struct Rewrite {
  Sheet sheet;
  std::optional<std::string> text;  // Empty: the file should go.
  std::string edition;
  std::map<int64_t, Stamp> stamps;  // Of its memories.

  bool changes_file() const { return text != sheet.text; }
};

// One for each of `sheets`, and for each file that is missing. Prose and the order of bullets stay as they
// are; a memory that has no bullet gets one by the order of its id.
std::vector<Rewrite> Rewrites(std::vector<Sheet> sheets, const Snapshot& store);

}  // namespace remora::cli::files
