#include "client/tools/local_dashboard.h"

#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include <array>

#include "client/identify.h"
#include "client/project/percent_encoding.h"
#include "common/hash.h"
#include "common/os/shared_file.h"
#include "common/os/subprocess.h"
#include "common/status.h"
#include "common/store/store_paths.h"

namespace remora::client {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kPatience = absl::Seconds(30);

// The address file, if a server holds it.
std::optional<File> HeldAddress(const DashboardPaths& paths) {
  absl::StatusOr<File> file = File::Open(paths.address, File::Mode::kRead);
  if (!file.ok() || file->TryLock()) return std::nullopt;
  return *std::move(file);
}

absl::StatusOr<Dashboard> Start(const Settings& settings, ChildProcess::Kind kind) {
  Environment environment = CurrentEnvironment();
  // A detached server changes its working folder, so these must not be relative.
  environment["REMORA_HOME"] = settings.home;
  environment["REMORA_DB_PATH"] = settings.db_path;
  ASSIGN_OR_RETURN(const fs::path program, FindProgram("remora-ui", environment));
  const bool detached = kind == ChildProcess::Kind::kDaemon;
  ASSIGN_OR_RETURN(ChildProcess child,
                   ChildProcess::Start({program, detached ? "--detached" : "--attached"}, environment, kind));
  if (!WaitReadable(child.output(), absl::Now() + kPatience))
    return FailedPrecondition("the dashboard is taking too long to start");
  std::array<char, 4096> buffer{};  // It reports in one write.
  ASSIGN_OR_RETURN(const size_t size, child.output().Read(buffer.data(), buffer.size()));
  Dashboard dashboard{.url = std::string(buffer.data(), size)};
  if (size == 0) return FailedPrecondition("{} ended while starting", program.string());
  if (!dashboard.url.starts_with("http://"))
    return FailedPrecondition("the dashboard cannot start: {}", dashboard.url);
  if (!detached) dashboard.server.emplace(std::move(child));
  return dashboard;
}

absl::StatusOr<Dashboard> FindOrStart(const Settings& settings, ChildProcess::Kind kind) {
  ASSIGN_OR_RETURN(const DashboardPaths paths, LocateDashboard(settings));
  RETURN_IF_ERROR(CreatePrivateFolders(paths.start_lock.parent_path()));
  ASSIGN_OR_RETURN(const File turn, File::Open(paths.start_lock, File::Mode::kAppend));
  if (!AwaitLock(turn, kPatience))
    return FailedPrecondition("another client has been starting the dashboard for too long");
  const std::optional<File> address = HeldAddress(paths);
  if (!address) return Start(settings, kind);
  std::error_code ignored;
  fs::last_write_time(paths.address, fs::file_time_type::clock::now(), ignored);
  ASSIGN_OR_RETURN(std::string url, address->ReadToEnd());
  return Dashboard{.url = std::move(url)};
}

absl::StatusOr<fs::path> FindBrowser(const Environment& environment) {
  if (const auto name = environment.find("BROWSER"); name != environment.end() && !name->second.empty()) {
    if (absl::StatusOr<fs::path> chosen = FindProgram(name->second, environment); chosen.ok()) return chosen;
  }
  return FindDesktopOpener(environment);
}

absl::Status Show(const Settings& settings, std::string_view url) {
  const Environment environment = CurrentEnvironment();
  ASSIGN_OR_RETURN(const fs::path browser, FindBrowser(environment));
  ASSIGN_OR_RETURN(const DashboardPaths paths, LocateDashboard(settings));
  ASSIGN_OR_RETURN(AtomicFile page, AtomicFile::Create(paths.redirect));
  RETURN_IF_ERROR(page.Write(
      fmt::format("<!doctype html><title>Remora</title><meta http-equiv=\"refresh\" content=\"0;url={}\">\n",
                  absl::StrReplaceAll(std::string(url), {{"&", "&amp;"}}))));
  RETURN_IF_ERROR(page.Commit());
  // Run in the background, because the command blocks if it has to start the browser.
  return ChildProcess::Start({"/bin/sh", "-c", R"("$0" "$1" >/dev/null &)", browser, paths.redirect},
                             environment, ChildProcess::Kind::kDaemon)
      .status();
}

}  // namespace

absl::StatusOr<DashboardPaths> LocateDashboard(const Settings& settings) {
  ASSIGN_OR_RETURN(const StorePaths store, LocateStore(settings.db_path));
  const uint64_t hash =
      StableHash(fmt::format("{} {} {}", settings.dashboard_port, settings.address, store.database.native()));
  const std::string stem = settings.home / "dashboard" / fmt::format("{:016x}", hash);
  return DashboardPaths{.address = stem + ".url", .start_lock = stem + ".start", .redirect = stem + ".html"};
}

absl::StatusOr<Dashboard> FindOrStartDashboard(ServiceClient& client, std::string_view agent,
                                               ChildProcess::Kind kind) {
  const Settings settings = client.settings();
  ASSIGN_OR_RETURN(Dashboard dashboard, FindOrStart(settings, kind));
  if (!agent.empty()) dashboard.url += "&agent=" + PercentEncoded(agent);
  if (client.is_guest() || client.asks_for_roots() || settings.project == "*") return dashboard;
  const Project project = WorkingProject(settings);
  IdentifyProject(client, agent.empty() ? "default" : std::string(agent), project,
                  {.git = absl::Seconds(2), .service = absl::Seconds(10)});
  dashboard.url += "&here=" + PercentEncoded(project.id);
  return dashboard;
}

bool OpenBrowser(const Settings& settings, std::string_view url) { return Show(settings, url).ok(); }

absl::StatusOr<bool> StopDashboard(const Settings& settings) {
  ASSIGN_OR_RETURN(const DashboardPaths paths, LocateDashboard(settings));
  const std::optional<File> address = HeldAddress(paths);
  if (!address) return false;
  std::error_code ignored;
  fs::remove(paths.address, ignored);
  if (!AwaitLock(*address, kPatience)) return DeadlineExceeded("the dashboard has not stopped yet");
  return true;
}

}  // namespace remora::client
