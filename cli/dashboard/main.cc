// `remora-ui`, which client/tools/local_dashboard.cc starts. It writes its URL to standard output, or else
// why it cannot start. Attached, it serves until its input ends; detached, until it is idle.
#include <absl/time/clock.h>

#include <algorithm>

#include "cli/dashboard/web_server.h"
#include "client/tools/local_dashboard.h"
#include "common/status.h"

namespace remora::cli::dashboard {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kWatchInterval = absl::Milliseconds(250);

absl::Time LastTouched(const fs::path& path) {
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(path, error);
  return error ? absl::InfinitePast() : absl::FromChrono(fs::file_time_type::clock::to_sys(time));
}

absl::Status Serve(bool detached) {
  ASSIGN_OR_RETURN(const Settings settings, LoadSettings({}, CurrentEnvironment()));
  if (detached) RETURN_IF_ERROR(Detach());
  const File stop_signal = CatchStopSignals();
  ASSIGN_OR_RETURN(const client::DashboardPaths paths, client::LocateDashboard(settings));
  std::error_code ignored;
  fs::remove(paths.address, ignored);
  ASSIGN_OR_RETURN(const File address, File::Open(paths.address, File::Mode::kAppend));
  if (!address.TryLock()) return SystemError("lock", paths.address);
  const std::optional<FileIdentity> identity = IdentifyFile(paths.address);

  client::ServiceClient client(settings, {.reload_settings = true, .host = "dashboard"});
  ASSIGN_OR_RETURN(const std::unique_ptr<WebServer> server,
                   WebServer::Start(client, static_cast<int>(settings.dashboard_port)));
  RETURN_IF_ERROR(address.Write(server->url()));
  RETURN_IF_ERROR(StandardOutput().Write(server->url()));
  if (detached) CloseStandardOutput();

  const File input = detached ? File() : StandardInput();
  const auto is_wanted = [&] {
    if (!detached) return !WaitReadable(input, absl::Now());
    const absl::Time last_use = std::max(server->last_use(), LastTouched(paths.address));
    return settings.idle_exit_seconds == 0 ||
           absl::Now() - last_use < absl::Seconds(settings.idle_exit_seconds);
  };
  while (!WaitReadable(stop_signal, absl::Now() + kWatchInterval, input) && is_wanted() &&
         IdentifyFile(paths.address) == identity) {
  }
  if (IdentifyFile(paths.address) == identity) fs::remove(paths.address, ignored);
  if (!IdentifyFile(paths.address)) fs::remove(paths.redirect, ignored);  // Otherwise a newer server owns it.
  return absl::OkStatus();
}

}  // namespace
}  // namespace remora::cli::dashboard

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode != "--attached" && mode != "--detached") {
    fmt::print(stderr, "remora-ui is the dashboard's server. Start it with `remora ui`.\n");
    return 2;
  }
  remora::PrepareProcess();
  const absl::Status status = remora::cli::dashboard::Serve(mode == "--detached");
  if (!status.ok()) remora::StandardOutput().Write(remora::Message(status)).IgnoreError();
  return status.ok() ? 0 : 1;
}
