// Running a program whose output is read as it comes. subprocess.cc defines it, beside the other starts.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>
#include <string_view>
#include <vector>

#include "common/os/process.h"

namespace remora {

struct StreamedRun {
  int exit_status = 0;  // As a shell gives it. 0 if the reader had had enough.
  std::string errors;   // The start of its standard error.
};

// Runs the program at the path `command[0]` in a new session, whose process group is killed afterwards.
// `read` gets each piece of its output, and returns whether it wants more. DeadlineExceeded once the program
// has been waited for longer than `patience`, to which the time spent in `read` does not count.
absl::StatusOr<StreamedRun> RunStreamed(const std::vector<std::string>& command,
                                        const Environment& environment, std::string_view input,
                                        absl::Duration patience,
                                        absl::FunctionRef<bool(std::string_view)> read);

}  // namespace remora
