// All that is kept of what a command printed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora::shell {

// Of a longer output, only so many bytes at each end are read.
inline constexpr size_t kOutputEndBytes = size_t{16} << 10U;

struct Outcome {
  bool failed = false;
  bool passed = false;               // Neither, if the status is hidden and the output was filtered.
  std::vector<std::string> errors;   // If it failed: the few lines that say why. There may be none.
  std::vector<std::string> commits;  // That it made, each as "1a2b3c4 Subject".
};

// `exited_badly` is what the editor reports, if it does. The output decides if it does not, or if the status
// is another program's, as in `make | tail`.
Outcome ReadOutcome(std::string_view command, std::string_view output, std::optional<bool> exited_badly);

}  // namespace remora::shell
