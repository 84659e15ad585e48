// The one way in which Remora runs git. A repository's configuration may be a stranger's, so git neither runs
// another program nor fetches, and no setting changes the form of what it prints. It is for commands that
// read, and never for a hook's deadline.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/process.h"

namespace remora {

struct GitCall {
  // The command first, such as {"log", "-z", "--format=%H"}. Paths are literal, and from the worktree's root.
  std::vector<std::string> arguments;
  std::string input;
  absl::Duration patience = absl::Minutes(2);  // For git alone: the caller's time does not count.
};

// Calls fail with DeadlineExceeded, or with FailedPrecondition and git's own words if its exit status is not
// 0.
class Git {
 public:
  // Of the worktree that holds `folder`. Each error is a sentence for the user.
  // NotFound: git is not installed. FailedPrecondition: there is no repository, or git cannot read it.
  // PermissionDenied: it is another user's, and git does not trust it.
  static absl::StatusOr<Git> Open(const std::filesystem::path& folder);

  // Starts no process and checks nothing. Only for commands that read commits, and no file of a worktree.
  static absl::StatusOr<Git> ForHistory(const std::filesystem::path& git_folder);

  // What Open found.
  const std::filesystem::path& root() const { return root_; }
  const std::string& head() const { return head_; }  // A full hash. Empty if there is no commit yet.
  bool is_shallow() const { return is_shallow_; }
  // A sentence for the user if there is no commit, or only a part of the history. Otherwise empty.
  std::string MissingHistory() const;

  // Gives `take` each piece of the output that `separator` ends, and what is left after the last, until it
  // returns false. Holds one piece at a time. The pieces are bytes, and need not be UTF-8.
  absl::Status Stream(const GitCall& call, char separator,
                      absl::FunctionRef<bool(std::string_view)> take) const;

  absl::StatusOr<std::string> Read(const GitCall& call) const;

  // For a command that answers by its exit status, such as `merge-base --is-ancestor`.
  absl::StatusOr<int> ExitStatus(const GitCall& call) const;

 private:
  struct Outcome;

  static absl::StatusOr<Git> Locate(std::vector<std::string> where);
  absl::StatusOr<Outcome> Run(const GitCall& call, absl::FunctionRef<bool(std::string_view)> read) const;
  absl::Status DisarmFilters();

  std::vector<std::string> command_;  // Up to git's own command.
  Environment environment_;
  std::filesystem::path root_;
  std::string head_;
  bool is_shallow_ = false;
};

}  // namespace remora
