// Keeping memories in step with files and commits that a client has read.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "index-service/memory/core/core.h"

namespace remora::sourced {

struct Origin {
  std::string agent;
  std::string project;
  std::string name;  // Tells a project's origins apart.
};

// A section of `file`, or the message of `commit`.
struct Passage {
  std::string content;
  Traits traits;  // Its kind, `when` and files.
  std::string timestamp;
  std::string file;
  std::string heading;
  std::vector<std::string> loaded_by;
  std::string commit;
};

// sources.proto explains the fields.
struct Reading {
  Origin origin;
  std::vector<Passage> passages;
  std::set<std::string> named_files;
  bool whole_repository = false;
  std::set<std::string> unread_files;
  std::optional<absl::Time> named_at;
  bool dry_run = false;
};

struct Synced {
  bool project_erased = false;
  int64_t added = 0;
  int64_t superseded = 0;
  int64_t retired = 0;
  int64_t known = 0;
  int64_t withheld = 0;
  std::vector<std::string> problems;  // Passages that cannot be stored.

  auto ReceiptFields() { return std::tie(project_erased, added, superseded, retired, known, withheld); }
};

// A passage is known by its text. A new section supersedes the one that it was edited from, and one that has
// gone is retired. What the user has done to a memory stands. A commit is only ever added.
absl::StatusOr<Synced> Sync(memory::Core& core, const memory::Call& call, const Reading& reading);

}  // namespace remora::sourced
