// The spool: hooks note which transcripts have grown, and a detached worker captures them. So a hook never
// waits for a capture, and nothing is lost while the service is down.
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

// Writes one small file in `<home>/spool/`, in place of any earlier one for the same transcript. Does nothing
// if CAPTURE is off or the project is excluded.
absl::Status Spool(const Settings& settings, const SpoolEntry& entry);

bool SpoolIsWaiting(const Settings& settings);

// Starts `remora import --spool`, detached, unless it is running. Returns at once.
absl::Status StartSpoolWorker(const Settings& settings);

}  // namespace remora::cli::capture
