// The three-way comparison: what the files' owner has changed, and what of that the store should take.
#pragma once

#include <string>
#include <vector>

#include "cli/markdown/base.h"
#include "cli/markdown/folder.h"

namespace remora::cli::files {

struct Change {
  // In the order in which they are made, so that a text has left before another memory takes it.
  enum class Action : uint8_t { kRetire, kRestore, kEdit, kAdd };

  Action action = Action::kAdd;
  Memory wanted;           // Its id is 0 until an addition has been made.
  Memory was;              // Unless it is an addition.
  std::string where;       // "global/rules.md:7".
  Block* block = nullptr;  // Unless it is a removal.
  int64_t rival = 0;       // The memory that both sides changed, if this adds the file's version of it.
  std::string typed;       // If it brings a new text: its digest, for Base::typed.
};

struct Plan {
  std::vector<Change> changes;
  std::vector<std::string> notes;  // What was not taken over, and why.
};

// Leaves in each bullet of `sheets` the id of the memory that should stand there, or 0. The plan points into
// `sheets`.
Plan MakePlan(std::vector<Sheet>& sheets, const Snapshot& store, const Base& base);

}  // namespace remora::cli::files
