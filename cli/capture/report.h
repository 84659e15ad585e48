#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/base/command.h"
#include "cli/transcripts/skips.h"

namespace remora::cli::capture {

// What an import did.
struct Report {
  struct Counts {
    int64_t added = 0;
    int64_t known = 0;
  };

  bool dry_run = false;
  int64_t files_read = 0;
  int64_t files_unchanged = 0;
  int64_t conversations = 0;  // That gained a turn.
  Counts turns;
  int64_t candidates = 0;
  Counts memories;
  int64_t superseded = 0;  // These are of files that are followed.
  int64_t retired = 0;
  int64_t removed = 0;
  Counts commits;
  int64_t commits_without_reason = 0;
  std::string followed;  // The path that is followed from now on,
  std::string stopped;   // or no longer.
  int64_t relations = 0;
  Counts personas;
  std::set<std::string> projects;  // That gained something.
  std::map<std::string, int64_t> redacted;
  Skips skipped;
  std::vector<std::string> problems;
  std::vector<std::string> notes;

  void Add(const Skips& skips) {
    for (const auto& [reason, count] : skips) skipped[reason] += count;
  }
  void AddProblems(const std::vector<absl::Status>& statuses);
};

void PrintReport(const Context& context, const Report& report);

}  // namespace remora::cli::capture
