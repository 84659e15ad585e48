#include "cli/commands/dashboard_commands.h"

#include <CLI/App.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/eval/eval.h"
#include "client/service_client.h"
#include "client/tools/local_dashboard.h"
#include "common/os/subprocess.h"
#include "common/status.h"

namespace remora::cli::dashboard {
namespace {

struct UiOptions {
  bool no_open = false;
  bool detach = false;
  bool stop = false;
};

absl::Status StopDashboard(const Context& context) {
  ASSIGN_OR_RETURN(const bool stopped, client::StopDashboard(context.settings));
  Print(context, {{"ok", true}, {"stopped", stopped}},
        [&] { fmt::print("{}\n", stopped ? "The dashboard has stopped." : "No dashboard is running."); });
  return absl::OkStatus();
}

// Its client ends here, so that it does not keep the service from idling.
absl::StatusOr<client::Dashboard> FindOrStart(const Context& context, const UiOptions& options) {
  client::ServiceClient client(context.settings, {});
  // A store that cannot be opened is better reported here than on the page.
  RETURN_IF_ERROR(client.Connect());
  const auto kind = options.detach ? ChildProcess::Kind::kDaemon : ChildProcess::Kind::kAttached;
  return client::FindOrStartDashboard(client, context.settings.agent, kind);
}

absl::Status Ui(const Context& context, const UiOptions& options) {
  if (options.stop) return StopDashboard(context);
  ASSIGN_OR_RETURN(const client::Dashboard found, FindOrStart(context, options));
  const bool opened = !options.no_open && client::OpenBrowser(context.settings, found.url);
  const File stop_signal = CatchStopSignals();  // Only now, or the browser would inherit the mask.
  Print(context, {{"ok", true}, {"url", found.url}, {"browser_opened", opened}},
        [&] { fmt::print("{}\n", found.url); });
  std::fflush(stdout);
  if (!found.server) {
    if (!context.json) fmt::print(stderr, "The dashboard is running; `remora ui --stop` ends it.\n");
    return absl::OkStatus();
  }
  if (!context.json) fmt::print(stderr, "The dashboard is running; Ctrl-C ends it.\n");
  WaitReadable(found.server->output(), absl::InfiniteFuture(), stop_signal);
  return absl::OkStatus();
}

}  // namespace

void AddCommands(CLI::App& app, std::vector<Command>& commands) {
  const auto ui_options = std::make_shared<UiOptions>();
  CLI::App* ui = app.add_subcommand("ui", "Search and edit memory in the browser");
  ui->add_flag("--no-open", ui_options->no_open, "Only print the URL");
  CLI::Option* detach =
      ui->add_flag("--detach", ui_options->detach, "Run in the background, until it is unused");
  ui->add_flag("--stop", ui_options->stop, "End the running dashboard")->excludes(detach);

  commands.push_back({ui, [ui_options](const Context& context) { return Ui(context, *ui_options); }});

  const auto options = std::make_shared<EvalOptions>();
  CLI::App* eval = app.add_subcommand("eval", "Score recall on your own questions");
  eval->add_option("file", options->file, "The questions, one JSON object a line")->required();
  eval->add_option("--limit", options->limit, "How many results count: the k of recall@k")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  eval->add_option("--project", options->project, "For questions that name none; by default, all");
  eval->add_flag("--deep", options->deep, "Admit weaker matches too");
  eval->add_option("--label", options->label, "Names the run in the dashboard");
  eval->add_flag("--no-save", options->no_save, "Do not keep the run");
  eval->footer(R"(Example lines:
  {"question": "Which port does staging use?", "expect_text": "8443", "category": "facts"}
  {"question": "How do I poach an egg?", "expect_nothing": true})");
  commands.push_back({eval, [options](const Context& context) { return Evaluate(context, *options); }});
}

}  // namespace remora::cli::dashboard
