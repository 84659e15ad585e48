#include "common/os/foreground.h"

#include <absl/cleanup/cleanup.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "common/os/file.h"
#include "common/os/spawn.h"

namespace remora {

absl::StatusOr<int> RunInForeground(std::vector<std::string> command) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  for (const int signal : {SIGINT, SIGQUIT, SIGPIPE}) sigaddset(&ignored_here, signal);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  const absl::Cleanup restore = [&, on_interrupt = std::signal(SIGINT, SIG_IGN),
                                 on_quit = std::signal(SIGQUIT, SIG_IGN)] {
    std::signal(SIGINT, on_interrupt);
    std::signal(SIGQUIT, on_quit);
    posix_spawnattr_destroy(&attributes);
  };

  std::vector<char*> arguments = NullTerminated(command);
  pid_t child = 0;
  errno = posix_spawn(&child, arguments.front(), nullptr, &attributes, arguments.data(), environ);
  if (errno != 0) return SystemError("start", command.front());
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return SystemError("wait for", command.front());
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace remora
