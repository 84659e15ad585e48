#pragma once

#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "common/os/held_file.h"

namespace remora::storage {

// The file of an open store, which its owner may move, delete or overwrite at any moment. It must outlive
// every connection to the store. Thread-safe.
class StoreFile {
 public:
  // Creates the file if it is missing, and pairs it with its log. It waits for a copy into it to end, and for
  // a service that knows it by another name to let go. FailedPrecondition: either takes too long.
  static absl::StatusOr<std::unique_ptr<StoreFile>> Claim(const std::filesystem::path& path);

  // With links resolved.
  const std::filesystem::path& path() const { return path_; }
  // The file's state when it was claimed.
  const std::string& first_state() const { return first_state_; }

  // Starts watching, once SQLite has opened the store and found it in `state`.
  absl::Status Watch(const std::string& state) ABSL_LOCKS_EXCLUDED(mutex_);
  // Notes a state that a commit is about to lead to.
  void Expect(const std::string& state) ABSL_LOCKS_EXCLUDED(mutex_);

  // Unavailable unless the file and its log are where they were, and nothing else has been put into the file.
  absl::Status RequireInPlace() ABSL_LOCKS_EXCLUDED(mutex_);

  // Runs `copy_log`, which says whether it copied all of the log into the file, and returns its answer. A
  // file that was only moved still gets its log. Unavailable, and the log is left as it is, if the file was
  // deleted or overwritten. Only for the store's writer.
  absl::StatusOr<bool> Checkpoint(absl::FunctionRef<absl::StatusOr<bool>()> copy_log)
      ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  StoreFile(std::filesystem::path path, HeldFile file, std::string state);

  absl::Status RequireOwnContents() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::filesystem::path path_;
  const std::filesystem::path log_;
  const HeldFile file_;
  const std::string first_state_;

  absl::Mutex mutex_;
  std::optional<FileIdentity> log_identity_ ABSL_GUARDED_BY(mutex_);
  HeldFile::Facts seen_ ABSL_GUARDED_BY(mutex_);          // When the contents were last known to be ours.
  std::set<std::string> states_ ABSL_GUARDED_BY(mutex_);  // Those that a checkpoint can leave in the file.
  bool checkpointing_ ABSL_GUARDED_BY(mutex_) = false;
  bool between_states_ ABSL_GUARDED_BY(mutex_) = false;  // The last checkpoint copied only a part.
  bool overwritten_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace remora::storage
