// Running a program that may hang or print without end. subprocess.cc defines it, beside the other starts.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/file.h"
#include "common/os/process.h"

namespace remora {

struct RunBounds {
  absl::Duration patience;
  int64_t most_bytes = 0;  // Of each of its two outputs.
  const File& stop;        // The run ends once this is readable.
};

struct FinishedRun {
  int exit_status = 0;  // As a shell gives it.
  std::string output;
  std::string errors;
};

// Runs the program at the path `command[0]` in `folder` and in a new session, whose process group is killed
// afterwards. Past a bound: DeadlineExceeded, ResourceExhausted or Cancelled.
absl::StatusOr<FinishedRun> RunWithin(const RunBounds& bounds, const std::vector<std::string>& command,
                                      const std::filesystem::path& folder, std::string_view input);

}  // namespace remora
