// `remora guard` and `remora unguard`.
#include "cli/commands/guard_commands.h"

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/commands/arguments.h"
#include "cli/commands/commands.h"
#include "cli/commands/memory_text.h"
#include "common/os/process.h"
#include "common/status.h"

namespace remora::cli {
namespace {

struct GuardOptions {
  std::string ref;
  bool dry_run = false;
};

void PrintGuard(const client::Json& guard) {
  const std::string project = guard.value("project_id", "");
  fmt::print(
      "{} {} {}\n", Styled(Style::kCyan, guard.value("ref", "")), Printable(guard.value("content", ""), "  "),
      Styled(Style::kFaint, project.empty() ? "(in every project)" : "(in " + PrintableLine(project) + ")"));
  for (const auto& [key, verb] : {std::pair("commands", "running"), {"files", "changing"}}) {
    for (const client::Json& trigger : client::Member(guard, key))
      fmt::print("  asks before {}: {}\n", verb, PrintableLine(trigger.get<std::string>()));
  }
}

absl::Status ShowGuards(const Context& context, const Arguments& filter) {
  ASSIGN_OR_RETURN(const client::Json arguments, filter.For(context));
  ASSIGN_OR_RETURN(const client::Json result, RunRpc(context, "ListGuards", arguments));
  Print(context, result, [&] {
    const client::Json& guards = client::Member(result, "guards");
    for (const client::Json& guard : guards) PrintGuard(guard);
    if (guards.empty()) fmt::print("There are no guards. `remora guard REF` makes a rule one.\n");
  });
  return absl::OkStatus();
}

absl::Status ChangeGuard(const Context& context, int64_t id, client::Json change) {
  const bool dry_run = change.value("dry_run", false);
  const bool guard = change.value("guard", false);
  if (!dry_run) RETURN_IF_ERROR(RequirePersonForGuard());
  change.update({{"agent_id", context.agent()}, {"memory_id", id}});
  ASSIGN_OR_RETURN(const client::Json result, RunRpc(context, "SetGuard", change));
  Print(context, result, [&] {
    const int64_t run = result.value("run", 0);
    if (guard && result.contains("memory")) PrintGuard(result["memory"]);
    if (run == 0) {
      fmt::print("Nothing was changed.\n");
    } else if (guard) {
      fmt::print(
          "Claude Code, Copilot CLI and VS Code will ask; other editors can only show the rule.\n"
          "`remora unguard {}` lifts it, and `remora undo {}` takes this back.\n",
          id, run);
    } else {
      fmt::print("mem:{} is no longer a guard, and stays a memory; `remora undo {}` takes that back.\n", id,
                 run);
    }
    PrintRedactedIn(result);
  });
  return absl::OkStatus();
}

absl::Status SetGuard(const Context& context, const GuardOptions& options, bool guard) {
  ASSIGN_OR_RETURN(const int64_t id, ParseMemoryRef(options.ref));
  return ChangeGuard(context, id, {{"guard", guard}, {"dry_run", options.dry_run}});
}

}  // namespace

absl::Status RequirePersonForGuard() {
  if (IsTerminal(StandardInput())) return absl::OkStatus();
  return FailedPrecondition(
      "only the user can make, change or lift a guard; run this yourself, at a terminal");
}

bool IsGuard(const Context& context, int64_t id) {
  const client::Json listed =
      RunRpc(context, "ListGuards", {{"agent_id", context.agent()}}).value_or(client::Json());
  return std::ranges::any_of(client::Member(listed, "guards"), [&](const client::Json& guard) {
    return guard.value("ref", "") == RecordRef{.id = id}.ToString();
  });
}

absl::Status EditGuard(const Context& context, int64_t id, client::Json edits) {
  if (edits.contains("project_id"))
    return FailedPrecondition("a guard stays in its project; lift it with `remora unguard {}` first", id);
  edits["guard"] = true;
  return ChangeGuard(context, id, std::move(edits));
}

void AddGuardCommands(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<GuardOptions>();
  CLI::App* guard =
      app.add_subcommand("guard", "Have editors ask before what a rule names, or list such rules");
  CLI::Option* ref =
      guard->add_option("ref", options->ref, "Such as mem:7 or 7; without it, lists the guards")
          ->type_name("REF");
  guard->add_flag("--dry-run", options->dry_run, "Only show what would make the editor ask")->needs(ref);
  const Arguments filter(guard);
  filter.Project("List only those that hold in this project; . is this folder's")->excludes(ref);
  commands.push_back({guard, [=](const Context& context) {
                        return ref->count() == 0 ? ShowGuards(context, filter)
                                                 : SetGuard(context, *options, true);
                      }});

  CLI::App* unguard = app.add_subcommand("unguard", "Make a guard a plain rule again");
  unguard->add_option("ref", options->ref, "Such as mem:7 or 7")->type_name("REF")->required();
  commands.push_back({unguard, [=](const Context& context) { return SetGuard(context, *options, false); }});
}

}  // namespace remora::cli
