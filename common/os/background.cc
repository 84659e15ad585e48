#include "common/os/background.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "common/os/spawn.h"

namespace remora {

absl::Status StartInBackground(const std::vector<std::string>& command, const Environment& environment) {
  const auto arrange = [](posix_spawn_file_actions_t& actions) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
  };
  return Spawn(command, environment, ChildProcess::Kind::kDaemon, arrange).status();
}

}  // namespace remora
