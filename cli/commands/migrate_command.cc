// `remora migrate`. Only remora-index can open a store, so it does the work.
#include <CLI/App.hpp>
#include <CLI/Validators.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/base/terminal.h"
#include "cli/commands/commands.h"
#include "client/service_client.h"
#include "common/os/subprocess.h"
#include "common/status.h"
#include "common/store/store_paths.h"

namespace remora::cli {
namespace {

struct MigrateOptions {
  std::string to;
  bool replace = false;
};

absl::Status Migrate(const Context& context, const MigrateOptions& options) {
  const Settings& settings = context.settings;
  if (!settings.address.empty())
    return FailedPrecondition(
        "REMORA_ADDRESS names another service; migrate on the machine that has the store");
  if (settings.database_url.empty())
    return InvalidArgument("set REMORA_DATABASE_URL to the PostgreSQL database");
  const absl::Status stopped = client::ServiceClient(settings, {.may_start = false}).StopService();
  if (!absl::IsNotFound(stopped)) RETURN_IF_ERROR(stopped);

  const Environment environment = CurrentEnvironment();
  ASSIGN_OR_RETURN(const std::filesystem::path program, FindProgram("remora-index", environment));
  std::vector<std::string> command = {program, "--migrate-to", options.to};
  if (options.replace) command.emplace_back("--replace");
  ASSIGN_OR_RETURN(const ChildProcess child,
                   ChildProcess::Start(command, environment, ChildProcess::Kind::kAttached));
  ASSIGN_OR_RETURN(const std::string report, child.output().ReadToEnd());
  if (!report.starts_with(kServiceReady))
    return FailedPrecondition("nothing was migrated: {}",
                              report.empty() ? "remora-index ended early" : report);

  int64_t memories = 0;
  int64_t episodes = 0;
  std::istringstream(report.substr(kServiceReady.size())) >> memories >> episodes;
  Print(context, {{"ok", true}, {"to", options.to}, {"memories", memories}, {"episodes", episodes}}, [&] {
    fmt::print(
        "Copied and verified {} and {}. The original is as it was.\n{} database_url {} config.toml, so that "
        "every client uses the copy.\n",
        Count(memories, "memory", "memories"), Count(episodes, "episode", "episodes"),
        options.to == "sqlite" ? "Take" : "Put", options.to == "sqlite" ? "out of" : "in");
  });
  return absl::OkStatus();
}

}  // namespace

void AddMigrateCommand(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<MigrateOptions>();
  CLI::App* migrate = app.add_subcommand("migrate", "Copy the store from SQLite to PostgreSQL, or back");
  migrate->add_option("--to", options->to, "Where to")
      ->required()
      ->check(CLI::IsMember({"postgresql", "sqlite"}));
  migrate->add_flag("--replace", options->replace, "Back up and replace what is there");
  commands.push_back({migrate, [options](const Context& context) { return Migrate(context, *options); }});
}

}  // namespace remora::cli
