#include "common/os/process.h"

#include <absl/strings/str_split.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pwd.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <sstream>

#include "common/status.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

}  // namespace

Environment CurrentEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

uint32_t UserId() { return geteuid(); }

int64_t ProcessId() { return getpid(); }

fs::path ExpandHome(const std::string& path, const Environment& environment) {
  if (path != "~" && !path.starts_with("~/")) return path;
  if (const auto home = environment.find("HOME"); home != environment.end() && !home->second.empty()) {
    return home->second + path.substr(1);
  }
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> buffer{};
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? path : found->pw_dir + path.substr(1);
}

uint64_t RandomBits() {
  uint64_t bits = 0;
  if (TEMP_FAILURE_RETRY(getrandom(&bits, sizeof bits, 0)) != sizeof bits) std::abort();
  return bits;
}

absl::StatusOr<fs::path> FindProgram(std::string_view name, const Environment& environment) {
  std::error_code ignored;
  std::vector<std::string> folders = {fs::read_symlink("/proc/self/exe", ignored).parent_path()};
  if (const auto path = environment.find("PATH"); path != environment.end()) {
    for (const absl::string_view folder : absl::StrSplit(path->second, ':')) folders.emplace_back(folder);
  }
  for (const fs::path folder : folders) {
    // A relative entry would run whatever the current project ships under that name.
    if (folder.is_absolute() && access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  return NotFound("cannot find {} in {} or on PATH", name, folders.front());
}

std::optional<File> ConnectSocket(const fs::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  File connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), path);
  if (connect(connection.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return std::nullopt;
  }
  return connection;
}

bool IsTerminal(const File& file) { return isatty(file.descriptor()) == 1; }

File StandardInput() { return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "standard input"}; }

File StandardOutput() { return {fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "standard output"}; }

bool WaitReadable(const File& file, absl::Time deadline, const File& unless_readable) {
  std::array<pollfd, 2> watched = {
      {{.fd = file.descriptor(), .events = POLLIN}, {.fd = unless_readable.descriptor(), .events = POLLIN}}};
  int ready = 0;
  do {
    const timespec left = absl::ToTimespec(std::max(deadline - absl::Now(), absl::ZeroDuration()));
    ready =
        ppoll(watched.data(), watched.size(), deadline == absl::InfiniteFuture() ? nullptr : &left, nullptr);
  } while (ready < 0 && errno == EINTR);
  return watched[0].revents != 0;
}

File WatchParent() { return {static_cast<int>(syscall(SYS_pidfd_open, getppid(), 0)), "the parent process"}; }

void PrepareProcess() {
  std::signal(SIGPIPE, SIG_IGN);
  // Debian's Abseil otherwise updates a lock-order graph on every lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

void TuneAllocator() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_ARENA_MAX, 2);
  // NOLINTEND(concurrency-mt-unsafe)
}

int64_t ResidentBytes() {
  int64_t size = 0;
  int64_t resident = 0;
  std::istringstream(ReadFile("/proc/self/statm").value_or("")) >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

void ReleaseFreeMemory() { malloc_trim(0); }

File CatchStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return {signalfd(-1, &signals, SFD_CLOEXEC), "signals"};
}

void RaiseStopSignal() { kill(getpid(), SIGTERM); }

absl::Status Detach() {
  const pid_t child = fork();
  if (child < 0) return SystemError("start", "a background process");
  if (child > 0) _exit(0);
  return chdir("/") == 0 ? absl::OkStatus() : SystemError("enter", "/");
}

void CloseStandardOutput() {
  const File nothing(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null");
  dup2(nothing.descriptor(), STDOUT_FILENO);
}

}  // namespace remora
