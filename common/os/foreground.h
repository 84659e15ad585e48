#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

namespace remora {

// Runs the program at the path `command[0]` on our terminal, and returns its exit status, as a shell gives
// it. Meanwhile Ctrl-C is the program's to handle.
absl::StatusOr<int> RunInForeground(std::vector<std::string> command);

}  // namespace remora
