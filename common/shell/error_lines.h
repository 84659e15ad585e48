#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace remora::shell {

struct ErrorLines {
  // In the format of a compiler, a test runner or an interpreter. A message that says little by itself, such
  // as "assert 1 == 2", is joined with its test or its cause.
  std::vector<std::string> definite;
  // Any others with words such as "failed" or "denied". A command that went well may print those too.
  std::vector<std::string> likely;
  bool has_verdict = false;  // A line sums the run up as failed: "2 failed", "could not compile".
};

// The first few of each kind, each once, without colours.
ErrorLines FindErrorLines(std::string_view output);

}  // namespace remora::shell
