// `remora doctor` and `remora undo`.
#include <absl/strings/str_join.h>

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/commands.h"
#include "cli/setup/checks.h"
#include "common/file.h"
#include "common/status.h"
#include "mcp-shim/json_mapping.h"
#include "mcp-shim/service_client.h"
#include "remora/v1/health.pb.h"

namespace remora::cli {
namespace {

using shim::Json;
using Report = v1::CheckHealthResponse;

// In the order of their exit statuses.
constexpr std::array<std::string_view, 4> kVerdicts = {"healthy", "unreachable", "degraded", "unhealthy"};
constexpr const char* kCpersonaDefault = "data/cpersona.db";

struct Options {
  std::string only;
  bool fix = false;
  bool list = false;
  std::optional<int64_t> run;
  int exit_status = 0;
};

// Adds an issue that only a client can see, and that no repair touches.
void AddIssue(Report& report, const char* type, const std::string& severity, const Json& facts,
              const std::string& hint) {
  v1::HealthIssue& issue = *report.add_issues();
  issue.set_type(type);
  issue.set_check("doctor");
  issue.set_severity(severity);
  issue.set_facts(shim::ToText(facts));
  issue.set_hint(hint);
  if (report.fixed()) *report.add_remaining() = issue;
  Report::Summary& summary = *report.mutable_severity_summary();
  if (severity == "critical") summary.set_critical(summary.critical() + 1);
  if (severity == "warn") summary.set_warn(summary.warn() + 1);
  if (severity == "info") summary.set_info(summary.info() + 1);
  if (severity == "warn" && report.status() == "healthy") report.set_status("degraded");
}

bool IsSqliteFile(const std::filesystem::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  const absl::StatusOr<File> file = File::Open(path, File::Mode::kRead);
  std::string start(kMagic.size(), '\0');
  return file.ok() && file->Read(start.data(), start.size()).ok() && start == kMagic;
}

void CheckSurroundings(const Settings& settings, const std::optional<std::string>& notice, Report& report) {
  for (const std::string& warning : settings.warnings)
    AddIssue(report, "bad_setting", "warn", {{"detail", warning}}, "");
  if (notice) AddIssue(report, "settings_differ", "warn", {{"detail", *notice}}, "");
  if (!settings.ignored.empty()) {
    AddIssue(report, "ignored_settings", "info", {{"names", settings.ignored}},
             "These have no meaning in Remora, and can be removed.");
  }
  if (IsSqliteFile(kCpersonaDefault) && IdentifyFile(kCpersonaDefault) != IdentifyFile(settings.db_path)) {
    AddIssue(report, "cpersona_database", "info", {{"path", kCpersonaDefault}},
             fmt::format("Unless you have already, bring it in with `remora import {}`.", kCpersonaDefault));
  }
  for (const auto check : {setup::CheckWiring, setup::CheckHooks}) {
    for (const setup::Finding& finding : check(settings.home))
      AddIssue(report, finding.type.c_str(), finding.severity, finding.facts, finding.hint);
  }
}

void PrintIssue(const v1::HealthIssue& issue, std::string_view label) {
  const std::string indent(10, ' ');
  const Json facts = Json::parse(issue.facts(), nullptr, /*allow_exceptions=*/false);
  std::vector<std::string> parts;
  for (const auto& [key, value] : facts.items())
    parts.push_back(
        fmt::format("{} {}", key, value.is_string() ? value.get<std::string>() : shim::ToText(value)));
  fmt::print("{:<9} {}: {}\n", label, Printable(issue.type()), Printable(absl::StrJoin(parts, ", "), indent));
  if (!issue.hint().empty() && label != "repaired")
    fmt::print("{}{}\n", indent, Printable(issue.hint(), indent));
}

void PrintReport(const Report& report) {
  const auto& open = report.fixed() ? report.remaining() : report.issues();
  for (const v1::HealthIssue& issue : report.issues()) {
    const bool persists = std::ranges::any_of(open, [&](const v1::HealthIssue& other) {
      return other.type() == issue.type() && other.repairable() >= issue.repairable();
    });
    if (issue.repairable() > 0 && !persists) PrintIssue(issue, "repaired");
  }
  for (const char* severity : {"critical", "warn", "info"}) {
    for (const v1::HealthIssue& issue : open) {
      if (issue.severity() == severity) PrintIssue(issue, severity);
    }
  }
  if (!report.has_stats()) return;
  fmt::print("The store is {}: {}, {}, {}.\n", report.status(),
             Count(report.stats().memories(), "memory", "memories"),
             Count(report.stats().episodes(), "episode", "episodes"),
             FormatBytes(report.stats().db_size_bytes()));
  if (report.repairs().has_undo_run())
    fmt::print("`remora undo {}` puts back the rows that were changed.\n", report.repairs().undo_run());
  const auto repairable =
      std::ranges::count_if(open, [](const auto& issue) { return issue.repairable() > 0; });
  if (repairable > 0 && !report.fixed())
    fmt::print("`remora doctor --fix` repairs {} of these.\n", repairable);
}

absl::Status Doctor(const Context& context, Options& options) {
  shim::ServiceClient client(context.settings, {});
  Report report;
  if (const absl::Status connected = client.Connect(); connected.ok()) {
    v1::CheckHealthRequest request;
    request.set_agent_id(options.only);
    request.set_fix(options.fix);
    RETURN_IF_ERROR(client.Call(proto::Method("CheckHealth"), request, report));
  } else {
    report.set_status("unreachable");
    AddIssue(report, "service_unreachable", "critical", {{"detail", Message(connected)}},
             "No service answers or starts, so the store was not checked.");
  }
  CheckSurroundings(context.settings, client.TakeNotice(), report);
  Print(context, shim::ToJson(report), [&] { PrintReport(report); });
  options.exit_status = static_cast<int>(std::ranges::find(kVerdicts, report.status()) - kVerdicts.begin());
  return absl::OkStatus();
}

void PrintRuns(const v1::ListUndoRunsResponse& listed) {
  if (listed.runs().empty()) fmt::print("There is nothing to undo.\n");
  for (const auto& run : listed.runs()) {
    fmt::print("{:>5}  {} UTC  {}: {} removed, {} rewritten\n", run.run(), run.started_at(),
               Printable(run.reason()), run.removed(), run.rewritten());
  }
}

using Run = v1::ListUndoRunsResponse::Run;

// The newest that somebody asked for, of those before `before`. Null if there is none.
const Run* LatestRun(const v1::ListUndoRunsResponse& listed, int64_t before) {
  for (const Run& run : listed.runs()) {
    if (run.run() < before && run.reason() != "idle consolidation") return &run;
  }
  return nullptr;
}

void PrintUndone(const v1::UndoResponse& undone, const v1::ListUndoRunsResponse& listed) {
  std::string reason;
  for (const Run& run : listed.runs()) {
    if (run.run() == undone.run()) reason = PrintableLine(run.reason());
  }
  fmt::print("Run {} ({}): restored {}, and reverted {}.\n", undone.run(), reason,
             Count(undone.restored(), "record", "records"), Count(undone.reverted(), "change", "changes"));
  if (undone.left() == 0) return;
  fmt::print(
      "Left {}, because the record has been locked or changed since. Unlock it, or undo later runs first.\n",
      Count(undone.left(), "change", "changes"));
  if (const Run* const next = LatestRun(listed, undone.run()))
    fmt::print("`remora undo {}` takes back the run before it ({}).\n", next->run(),
               PrintableLine(next->reason()));
}

absl::Status Undo(const Context& context, Options& options) {
  shim::ServiceClient client(context.settings, {});
  v1::ListUndoRunsRequest which;
  which.set_agent_id(options.only);
  v1::ListUndoRunsResponse listed;
  RETURN_IF_ERROR(client.Call(proto::Method("ListUndoRuns"), which, listed));
  if (options.list) {
    Print(context, shim::ToJson(listed), [&] { PrintRuns(listed); });
    return absl::OkStatus();
  }
  const Run* const latest = LatestRun(listed, INT64_MAX);
  if (!options.run && latest == nullptr) {
    return NotFound(
        "there is nothing to undo{}",
        listed.runs().empty() ? "" : " but idle consolidation; name a run of `remora undo --list`");
  }
  v1::UndoRequest request;
  request.set_agent_id(options.only);
  request.set_run(options.run ? *options.run : latest->run());
  v1::UndoResponse undone;
  RETURN_IF_ERROR(client.Call(proto::Method("Undo"), request, undone));
  Print(context, shim::ToJson(undone), [&] { PrintUndone(undone, listed); });
  options.exit_status = undone.restored() + undone.reverted() == 0 ? 1 : 0;
  return absl::OkStatus();
}

}  // namespace

void AddHealthCommands(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<Options>();

  CLI::App* doctor =
      app.add_subcommand("doctor", "Check the settings, the editors, the service and the store");
  doctor->add_flag("--fix", options->fix, "Repair what can be repaired");
  doctor->add_option("--only", options->only, "Check this agent's records; by default, all");
  doctor->footer("Exit status: 0 healthy, 1 not checked, 2 degraded, 3 unhealthy.");
  commands.push_back({doctor, [options](const Context& context) { return Doctor(context, *options); },
                      [options] { return options->exit_status; }});

  CLI::App* undo = app.add_subcommand("undo", "Take back an edit, a sync, a consolidation or a repair");
  CLI::Option* run =
      undo->add_option("run", options->run, "The run; by default, the latest but for idle consolidation");
  undo->add_flag("--list", options->list, "List the runs that can be undone")->excludes(run);
  undo->add_option("--only", options->only, "Only this agent's records; by default, all");
  undo->footer("Exit status: 1 if nothing was undone.");
  commands.push_back({undo, [options](const Context& context) { return Undo(context, *options); },
                      [options] { return options->exit_status; }});
}

}  // namespace remora::cli
