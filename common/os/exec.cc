#include "common/os/exec.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "common/os/spawn.h"

namespace remora {

absl::Status ReplaceProcess(std::vector<std::string> command, const Environment& environment) {
  std::vector<std::string> variables = Assignments(environment);
  std::fflush(nullptr);
  const auto handler = std::signal(SIGPIPE, SIG_DFL);  // An ignored signal would stay so.
  execvpe(command.front().c_str(), NullTerminated(command).data(), NullTerminated(variables).data());
  absl::Status failure = SystemError("start", command.front());
  std::signal(SIGPIPE, handler);
  return failure;
}

}  // namespace remora
