#pragma once

#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "index-service/access/caller.h"

namespace remora::access {

// What a signed-in user calls their own agent.
inline constexpr std::string_view kOwnAgent = "@me";

// The agent of each signed-in user, in a file of CPersona's format that an operator may edit at any time, and
// that several hosts may share. Any call fails while the file is invalid. Thread-safe.
class AliasLedger {
 public:
  struct Alias {
    std::string agent;
    bool is_new = false;
  };

  explicit AliasLedger(std::filesystem::path path) : path_(std::move(path)) {}

  absl::StatusOr<std::optional<std::string>> Find(const Subject& subject);
  // A new alias is on disk before it is returned.
  absl::StatusOr<Alias> FindOrIssue(const Subject& subject);

  // Whether `agent` has the form of an alias, but has not been issued.
  absl::StatusOr<bool> IsReserved(std::string_view agent);

  const std::filesystem::path& path() const { return path_; }

 private:
  using Aliases = std::map<std::string, std::map<std::string, std::string>>;  // By issuer, then by subject.

  absl::Status Refresh() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::filesystem::path path_;
  absl::Mutex mutex_;
  std::string version_ ABSL_GUARDED_BY(mutex_);
  Aliases aliases_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::access
