#include "client/local_service.h"

#include <absl/time/clock.h>

#include "common/os/subprocess.h"
#include "common/status.h"
#include "common/store/service_socket.h"

namespace remora::client {
namespace {

// Long enough for an old service to drain, and for a large store to be migrated.
constexpr absl::Duration kStartPatience = absl::Minutes(5);
constexpr absl::Duration kExitPatience = absl::Seconds(30);
constexpr absl::Duration kPollInterval = absl::Milliseconds(5);

absl::Status Start(const StorePaths& paths, const Settings& settings, Environment environment,
                   absl::Time deadline) {
  ASSIGN_OR_RETURN(const std::filesystem::path program, FindProgram("remora-index", environment));
  environment["REMORA_DB_PATH"] = settings.db_path;
  ASSIGN_OR_RETURN(const ChildProcess child,
                   ChildProcess::Start({program, "--on-demand"}, environment, ChildProcess::Kind::kDaemon));
  if (!WaitReadable(child.output(), deadline)) {
    return FailedPrecondition("the service of {} is taking too long to start", paths.database.string());
  }
  ASSIGN_OR_RETURN(const std::string report, child.output().ReadToEnd());
  if (report == kServiceReady) return absl::OkStatus();
  if (report.empty())
    return FailedPrecondition("{} ended while starting; run it by hand to see why", program.string());
  return FailedPrecondition("the service cannot start: {}", report);
}

}  // namespace

absl::StatusOr<File> ConnectOrStart(const StorePaths& paths, const Settings& settings,
                                    Environment environment) {
  if (std::optional<File> socket = ConnectToService(paths)) return *std::move(socket);
  RETURN_IF_ERROR(CreatePrivateFolders(paths.database.parent_path()));
  ASSIGN_OR_RETURN(const File turn, File::Open(paths.start_lock, File::Mode::kAppend));
  const absl::Time deadline = absl::Now() + kStartPatience;
  for (; absl::Now() < deadline; absl::SleepFor(kPollInterval)) {
    const bool our_turn = turn.TryLock();
    if (std::optional<File> socket = ConnectToService(paths)) return *std::move(socket);
    if (!our_turn) continue;
    RETURN_IF_ERROR(Start(paths, settings, std::move(environment), deadline));
    if (std::optional<File> socket = ConnectToService(paths)) return *std::move(socket);
    return Unavailable("the service ended as soon as it had started");
  }
  return FailedPrecondition("another client has been starting the service of {} for too long",
                            paths.database.string());
}

absl::Status AwaitServiceExit(const StorePaths& paths) {
  const absl::StatusOr<File> lock = File::Open(paths.lock, File::Mode::kRead);
  if (!lock.ok()) return absl::OkStatus();
  // The old socket goes first, so one that answers later is a successor's, which now holds the lock.
  bool was_silent = false;
  for (const absl::Time deadline = absl::Now() + kExitPatience; absl::Now() < deadline;
       absl::SleepFor(kPollInterval)) {
    const bool answers = ConnectToService(paths).has_value();
    if (lock->TryLock() || (was_silent && answers)) return absl::OkStatus();
    was_silent = was_silent || !answers;
  }
  return DeadlineExceeded("the service of {} has not stopped yet", paths.database.string());
}

}  // namespace remora::client
