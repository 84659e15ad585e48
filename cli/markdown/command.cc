#include "cli/markdown/command.h"

#include <CLI/App.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/markdown/watch.h"
#include "client/project/project.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::files {
namespace {

using client::Json;

constexpr size_t kMostChangesShown = 40;

struct Options {
  std::string folder;
  std::optional<std::string> project;  // Empty: all.
  bool watch = false;
  bool dry_run = false;
};

std::string Ref(int64_t id) { return id == 0 ? "" : fmt::format("mem:{}", id); }

Json ToJson(const Report& report, const Options& options) {
  Json changes = Json::array();
  for (const Report::Entry& entry : report.changes) {
    changes.push_back({{"what", entry.what}, {"where", entry.where}});
    if (entry.id != 0) changes.back()["ref"] = Ref(entry.id);
    if (entry.rival != 0) changes.back()["with"] = Ref(entry.rival);
  }
  Json result = {{"ok", true},
                 {"dry_run", options.dry_run},
                 {"scope", options.project.value_or("").empty() ? "*" : *options.project},
                 {"memories", report.memories},
                 {"files", report.files},
                 {"changes", std::move(changes)},
                 {"written", report.written},
                 {"removed", report.removed},
                 {"notes", report.notes}};
  if (report.run.number != 0 && !report.changes.empty()) result["run"] = report.run.number;
  if (!report.run.redacted.empty()) result["redacted"] = report.run.redacted;
  return result;
}

void PrintChanges(const Report& report) {
  size_t shown = 0;
  for (const Report::Entry& entry : report.changes) {
    if (entry.rival == 0 && ++shown > kMostChangesShown) continue;
    const Style style = entry.what == "retired" ? Style::kRed : Style::kGreen;
    fmt::print("{} {:<10} {}  {}\n",
               Styled(entry.rival != 0 ? Style::kYellow : style, fmt::format("{:<8}", entry.what)),
               Ref(entry.id), Styled(Style::kFaint, PrintableLine(entry.where)), Preview(entry.text, 60));
    if (entry.rival != 0) {
      fmt::print(
          "         {} changed in the store too, so your text is a memory of its own, tagged conflict.\n",
          Ref(entry.rival));
    }
  }
  if (shown > kMostChangesShown)
    fmt::print("and {} more; --json lists them all\n", shown - kMostChangesShown);
}

void PrintReport(const Report& report, const Options& options) {
  PrintChanges(report);
  for (const std::string& note : report.notes)
    fmt::print("{} {}\n", Styled(Style::kYellow, "note    "), PrintableLine(note));
  PrintRedacted(report.run.redacted);
  const size_t changed = report.written.size() + report.removed.size();
  const std::string project = options.project.value_or("");
  fmt::print("{} of {} in {} under {}; {} {}.\n", Count(report.memories, "memory", "memories"),
             project.empty() ? "every project" : "project " + PrintableLine(project),
             Count(report.files, "file", "files"), PrintableLine(options.folder),
             changed == 0 ? "no file" : Count(static_cast<int64_t>(changed), "file", "files"),
             options.dry_run ? "would change" : "changed");
  if (options.dry_run) fmt::print("A dry run: nothing was changed.\n");
  if (report.run.number != 0 && !report.changes.empty())
    fmt::print("`remora undo {}` takes back the changes to the store.\n", report.run.number);
}

absl::Status Outcome(const absl::Status& status, const Report& report) {
  if (status.ok() || report.run.number == 0) return status;
  return {status.code(), fmt::format("{} (`remora undo {}` takes back what the store has taken already)",
                                     Message(status), report.run.number)};
}

void WatchAndTell(const Context& context, const Options& options, const Folder& folder) {
  const File stop = CatchStopSignals();
  StoreLink store(context.settings, context.agent(), options.project.value_or(""));
  absl::Status last = absl::UnknownError("not synced yet");
  std::set<std::string> last_notes;
  Watch(folder, store, stop, [&](const absl::Status& status, const Report& report) {
    const bool is_news = !report.changes.empty() || !report.written.empty() || !report.removed.empty() ||
                         !std::ranges::includes(last_notes, report.notes);
    if (status.ok() && (is_news || !last.ok())) {
      Print(context, ToJson(report, options), [&] { PrintReport(report, options); });
    } else if (!status.ok() && (status != last || report.run.number != 0)) {
      if (context.json) PrintJsonFailure(Outcome(status, report));
      fmt::print(stderr, "remora: {}\n", Printable(Message(Outcome(status, report))));
    }
    std::fflush(stdout);
    last = status;
    last_notes = report.notes;
  });
}

// A folder in a repository may be pushed with it, so it gets that repository's memories and no others.
absl::StatusOr<std::string> ProjectFor(const Context& context, const Options& options) {
  std::string given = options.project.value_or(context.settings.project);
  if (!utf8::IsValid(given)) return InvalidArgument("the project's name is not UTF-8");
  if (given == "*") return "";
  if (options.project == "")
    return InvalidArgument("--project needs a project, . for this folder's, or '*' for all");
  if (!given.empty() && given != "." && given != "auto") return given;
  Settings automatic = context.settings;
  automatic.project = "auto";
  if (options.project) return WorkingProject(automatic).id;
  const Project holder = ProjectOf(options.folder, automatic);
  // A folder that has held all, and is in no repository but its own, goes on so from wherever it is synced.
  const bool stands_alone = !holder.is_repository || holder.root == RealPath(options.folder);
  if (stands_alone && Folder(options.folder).HasHeldAll()) return "";
  for (const Project& project : {holder, WorkingProject(automatic)}) {
    if (project.is_repository) return project.id;
  }
  return "";
}

absl::Status RunFiles(const Context& context, Options options) {
  if (options.folder.empty()) return InvalidArgument("name a folder");
  if (!utf8::IsValid(context.agent())) return InvalidArgument("the agent's name is not UTF-8");
  std::error_code error;
  if (std::filesystem::exists(options.folder, error) && !std::filesystem::is_directory(options.folder, error))
    return InvalidArgument("{} is not a folder", options.folder);
  ASSIGN_OR_RETURN(options.project, ProjectFor(context, options));
  const Folder folder(options.folder);
  if (options.watch) {
    WatchAndTell(context, options, folder);
    return absl::OkStatus();
  }
  StoreLink store(context.settings, context.agent(), options.project.value_or(""));
  Report report;
  const absl::Status synced = Sync(folder, store, options.dry_run, report);
  RETURN_IF_ERROR(Outcome(synced, report));
  Print(context, ToJson(report, options), [&] { PrintReport(report, options); });
  return absl::OkStatus();
}

}  // namespace

void AddFilesCommand(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<Options>();
  CLI::App* files =
      app.add_subcommand("files", "Keep memories as Markdown in a folder; edits there flow back");
  files->add_option("folder", options->folder, "It is created if it is missing")->required();
  files
      ->add_option_function<std::string>(
          "-p,--project", [options](const std::string& id) { options->project = id; },
          "Only this project's, or '*' for all; by default, the repository's, or all outside one")
      ->type_name("PROJECT");
  CLI::Option* watch = files->add_flag("--watch", options->watch, "Keep syncing as either side changes");
  files->add_flag("--dry-run", options->dry_run, "Only show what would change")->excludes(watch);
  commands.push_back({files, [options](const Context& context) { return RunFiles(context, *options); }});
}

}  // namespace remora::cli::files
