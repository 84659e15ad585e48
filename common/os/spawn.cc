#include "common/os/spawn.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "common/status.h"

namespace remora {

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> Assignments(const Environment& environment) {
  std::vector<std::string> assignments;
  assignments.reserve(environment.size());
  for (const auto& [name, value] : environment) assignments.push_back(fmt::format("{}={}", name, value));
  return assignments;
}

absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, const Environment& environment,
                            ChildProcess::Kind kind,
                            absl::FunctionRef<void(posix_spawn_file_actions_t&)> arrange) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup release = [&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  };
  arrange(actions);
  // What CatchStopSignals and PrepareProcess did would otherwise hold for the child, which may be a browser.
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  constexpr int kFreshSignals = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  posix_spawnattr_setflags(&attributes, kFreshSignals);
  if (kind == ChildProcess::Kind::kDaemon) {
    // An editor waits for every holder of its pipes, and signals its whole process group.
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_setflags(&attributes, kFreshSignals | POSIX_SPAWN_SETSID);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  std::vector<std::string> variables = Assignments(environment);
  pid_t id = 0;
  errno = posix_spawn(&id, command.front().c_str(), &actions, &attributes, NullTerminated(command).data(),
                      NullTerminated(variables).data());
  if (errno != 0) return SystemError("start", command.front());
  return id;
}

}  // namespace remora
