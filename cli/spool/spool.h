// The spool: hooks note which transcripts have grown, and a detached worker captures them. So a hook never
// waits for a capture, and nothing is lost while the service is down.
//
// Editors that share a home may use different stores. Each store has a spool and a worker of its own, which
// one of its own hooks starts, with that hook's credentials.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <string>

#include "common/settings/settings.h"

namespace remora::cli::capture {

struct SpoolEntry {
  std::string editor;
  std::filesystem::path transcript;
  std::string conversation;
  std::string project;
  std::filesystem::path folder;
  std::string agent;
};

// Writes one small file in `<home>/spool/`, in place of any earlier one for the same conversation and store.
// Does nothing if CAPTURE is off or the project is excluded.
absl::Status Spool(const Settings& settings, const SpoolEntry& entry);

// The same while config.toml is broken, for `settings` that were loaded without it. The entry's store, agent
// and exclusions are settled once the file can be read.
absl::Status SpoolForLater(const Settings& settings, const SpoolEntry& entry);

// Whether the worker for `settings` has something to do.
bool SpoolIsWaiting(const Settings& settings);

// Starts `remora import --spool`, detached, unless it is running for this store. Returns at once.
absl::Status StartSpoolWorker(const Settings& settings);

}  // namespace remora::cli::capture
