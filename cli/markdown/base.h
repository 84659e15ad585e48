// What earlier syncs left in the folder: the third side of the comparison. It holds digests, never text.
// Losing it loses no memory; the next sync then honours no removal.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/markdown/memory.h"

namespace remora::cli::files {

// What one file has held. Its generation rises whenever a memory enters or leaves it.
class FileHistory {
 public:
  struct Held {
    Stamp stamp;
    int64_t born = 0;
    int64_t since = 0;  // A generation.
  };

  // Records that the file now holds `stamps`, by id, under `edition`.
  void Advance(const std::string& edition, const std::map<int64_t, Stamp>& stamps, const Snapshot& store);

  // The memories that the file holds, and held already in `edition`. None, if that is unknown.
  std::map<int64_t, Stamp> HeldSince(const std::string& edition) const;

 private:
  friend struct Base;

  int64_t generation_ = 0;
  std::vector<std::string> editions_;  // The latest ones, up to that of `generation_`.
  std::map<int64_t, Held> held_;
};

struct Base {
  // A change that came from a file, whose editor may still show the marker from before it.
  struct Edit {
    Stamp from;
    Stamp to;
  };

  // A text that was typed into a file, and the memory that took it. That editor may save it again at any
  // time.
  struct Typed {
    std::string digest;
    int64_t id = 0;
  };

  std::map<std::string, FileHistory> files;  // By path.
  std::map<int64_t, Edit> edits;
  std::vector<Typed> typed;   // Oldest first.
  std::set<int64_t> retired;  // By a removal from a file.

  // Whether a file was left with this very memory, so stamped.
  bool Wrote(const Memory& memory, const Stamp& stamp) const;

  // A damaged one is empty.
  static Base Parse(const std::string& text);
  std::string ToText() const;
};

}  // namespace remora::cli::files
