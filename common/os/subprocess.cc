#include "common/os/subprocess.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "common/os/file.h"
#include "common/status.h"

namespace remora {
namespace {

struct Pipe {
  File read;
  File write;
};

absl::StatusOr<Pipe> MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("create", "a pipe");
  return Pipe{.read = File(ends[0], "a pipe"), .write = File(ends[1], "a pipe")};
}

// Pointers into `strings`, and then a null, as exec takes them.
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

// Starts the program at the path `command[0]`, with no signal blocked and SIGPIPE not ignored. `arrange`
// gives it its standard input and output.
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

}  // namespace

absl::StatusOr<ChildProcess> ChildProcess::Start(const std::vector<std::string>& command,
                                                 const Environment& environment, Kind kind) {
  ASSIGN_OR_RETURN(Pipe input, MakePipe());
  ASSIGN_OR_RETURN(Pipe output, MakePipe());
  const auto arrange = [&](posix_spawn_file_actions_t& actions) {
    posix_spawn_file_actions_adddup2(&actions, input.read.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.write.descriptor(), STDOUT_FILENO);
  };
  ChildProcess child;
  ASSIGN_OR_RETURN(child.id_, Spawn(command, environment, kind, arrange));
  child.input_ = std::move(input.write);
  child.output_ = std::move(output.read);
  return child;
}

ChildProcess::ChildProcess(ChildProcess&& other) noexcept
    : id_(std::exchange(other.id_, 0)), input_(std::move(other.input_)), output_(std::move(other.output_)) {}

ChildProcess::~ChildProcess() {
  input_ = File();
  if (id_ > 0) TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

absl::Status StartInBackground(const std::vector<std::string>& command, const Environment& environment) {
  const auto arrange = [](posix_spawn_file_actions_t& actions) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
  };
  return Spawn(command, environment, ChildProcess::Kind::kDaemon, arrange).status();
}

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
