// Finding, starting and stopping the dashboard of a store on this machine. Its server is a program of its
// own, `remora-ui`, because loading an HTTP library would slow the start of every hook.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>

#include "client/service_client.h"
#include "common/os/subprocess.h"
#include "common/settings/settings.h"

namespace remora::client {

// In the home, for the user alone. Each store and port has its own.
struct DashboardPaths {
  // Holds the URL, and is locked, while the server runs. Removing it stops the server; touching it counts as
  // use.
  std::filesystem::path address;
  std::filesystem::path start_lock;  // Held by the client that is starting the server.
  std::filesystem::path redirect;    // A page that leads to the URL, so that no command line holds the token.
};

absl::StatusOr<DashboardPaths> LocateDashboard(const Settings& settings);

struct Dashboard {
  std::string url;  // With the token, in its fragment.
  // Set if the server is ours. It ends with this object; its output ends when it does.
  std::optional<ChildProcess> server;
};

// The running dashboard, or else a new one; the URL opens it on `agent` and on the client's working project.
// One of kind kDaemon outlives the caller, and ends when it has not been used for IDLE_EXIT_SECONDS.
// FailedPrecondition: it could not start; the message is its own.
absl::StatusOr<Dashboard> FindOrStartDashboard(ServiceClient& client, std::string_view agent,
                                               ChildProcess::Kind kind);

// Shows `url` in $BROWSER, or else the desktop's browser. Returns false if there is neither.
bool OpenBrowser(const Settings& settings, std::string_view url);

// Waits for it to end. Returns whether one was running.
absl::StatusOr<bool> StopDashboard(const Settings& settings);

}  // namespace remora::client
