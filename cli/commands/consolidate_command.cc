// `remora consolidate`.
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/code/follow.h"
#include "cli/commands/arguments.h"
#include "cli/commands/commands.h"
#include "client/json/json_mapping.h"
#include "client/service_client.h"
#include "common/status.h"
#include "remora/v1/consolidation.pb.h"
#include "remora/v1/curation.pb.h"

namespace remora::cli {
namespace {

using Report = v1::ConsolidateResponse;

struct ConsolidateOptions {
  bool dry_run = false;
  int64_t limit = 50;
  std::vector<std::string> supersede;
  std::vector<std::string> keep_both;
  std::vector<std::string> confirm;
  std::vector<std::string> retire;
};

void PrintItem(const Report::Item& item, std::string_view note) {
  fmt::print("  {}  {}{}\n", item.ref(), Printable(item.content(), "      "), note);
}

void PrintChanges(std::string_view verb, const google::protobuf::RepeatedPtrField<Report::Item>& items,
                  int64_t omitted) {
  if (items.size() + omitted == 0) return;
  fmt::print("{} {}:\n", verb, Count(items.size() + omitted, "memory", "memories"));
  for (const Report::Item& item : items) {
    PrintItem(item, item.has_in_favour_of()
                        ? fmt::format("  ({}; see {})", item.reason(), item.in_favour_of())
                        : fmt::format("  ({})", item.reason()));
  }
  if (omitted > 0) fmt::print("  and {} more\n", omitted);
}

void PrintPairs(const Report& report) {
  if (report.review().empty()) return;
  fmt::print("\n{} to review, each with the older first:\n",
             Count(report.review_size() + report.omitted(), "pair", "pairs"));
  for (const Report::Pair& pair : report.review()) {
    fmt::print("{}\n",
               pair.reason() == "contradiction" ? "These may be at odds:" : "These may say the same:");
    PrintItem(pair.older(), "");
    PrintItem(pair.newer(), "");
  }
  if (report.omitted() > 0) fmt::print("and {} more; --limit shows them.\n", report.omitted());
  fmt::print(
      "\nSettle a pair in `remora ui`, or like this:\n"
      "  remora consolidate --supersede {0} {1}    the second replaces the first\n"
      "  remora consolidate --keep-both {0} {1}    both are right\n",
      report.review(0).older().ref(), report.review(0).newer().ref());
}

void PrintDoubtful(const Report& report) {
  if (report.doubtful().empty()) return;
  fmt::print("\n{} may no longer hold:\n",
             Count(report.doubtful_size() + report.doubtful_omitted(), "memory", "memories"));
  for (const Report::Item& item : report.doubtful()) {
    PrintItem(item,
              item.reason() == "old_thread"
                  ? "  (an old thread, no longer briefed)"
                  : PrintableLine(fmt::format("  ({}: {})", item.reason(), fmt::join(item.files(), ", "))));
  }
  if (report.doubtful_omitted() > 0)
    fmt::print("and {} more; --limit shows them.\n", report.doubtful_omitted());
  fmt::print(
      "\nSettle one with `remora edit`, in `remora ui`, or like this:\n"
      "  remora consolidate --confirm {0}    it still holds\n"
      "  remora consolidate --retire {0}     it does not\n",
      report.doubtful(0).ref());
}

void PrintReport(const Report& report) {
  PrintChanges(report.dry_run() ? "Would promote" : "Promoted", report.promoted(), report.promoted_omitted());
  PrintChanges(report.dry_run() ? "Would retire" : "Retired", report.retired(), report.retired_omitted());
  if (report.promoted_size() + report.promoted_omitted() + report.retired_size() + report.retired_omitted() ==
      0)
    fmt::print("There is nothing to promote or retire.\n");
  if (report.has_undo_run()) fmt::print("`remora undo {}` takes this back.\n", report.undo_run());
  PrintPairs(report);
  PrintDoubtful(report);
}

absl::Status Settle(const Context& context, const ConsolidateOptions& options,
                    client::ServiceClient& client) {
  const bool supersedes = !options.supersede.empty();
  const std::vector<std::string>& refs = supersedes ? options.supersede : options.keep_both;
  ASSIGN_OR_RETURN(const int64_t first, ParseMemoryRef(refs[0]));
  ASSIGN_OR_RETURN(const int64_t second, ParseMemoryRef(refs[1]));
  v1::ReviseRequest request;
  request.set_agent_id(context.agent());
  request.set_reason("review");
  v1::ReviseRequest::Change& change = *request.add_changes();
  change.set_action(supersedes ? "supersede" : "keep_both");
  change.set_memory_id(first);
  change.set_other_id(second);
  v1::ReviseResponse revised;
  RETURN_IF_ERROR(client.Call(proto::Method("Revise"), request, revised));
  Print(context, client::ToJson(revised), [&] {
    if (supersedes) {
      fmt::print("mem:{} now replaces mem:{}. `remora undo {}` takes this back.\n", second, first,
                 revised.run());
    } else {
      fmt::print("Both stay, and the pair will not be listed again.\n");
    }
  });
  return absl::OkStatus();
}

absl::Status SettleDoubtful(const Context& context, const ConsolidateOptions& options,
                            client::ServiceClient& client) {
  const bool confirms = !options.confirm.empty();
  v1::ReviseRequest request;
  request.set_agent_id(context.agent());
  request.set_reason("review");
  for (const std::string& ref : confirms ? options.confirm : options.retire) {
    ASSIGN_OR_RETURN(const int64_t id, ParseMemoryRef(ref));
    v1::ReviseRequest::Change& change = *request.add_changes();
    change.set_action(confirms ? "edit" : "retire");
    change.set_memory_id(id);
    if (confirms) change.mutable_edits()->set_confirmed(true);
  }
  v1::ReviseResponse revised;
  RETURN_IF_ERROR(client.Call(proto::Method("Revise"), request, revised));
  Print(context, client::ToJson(revised), [&] {
    fmt::print("{} {}. `remora undo {}` takes this back.\n", confirms ? "Confirmed" : "Retired",
               Count(request.changes_size(), "memory", "memories"), revised.run());
  });
  return absl::OkStatus();
}

absl::Status Consolidate(const Context& context, const ConsolidateOptions& options) {
  client::ServiceClient client(context.settings, {});
  if (!options.supersede.empty() || !options.keep_both.empty()) return Settle(context, options, client);
  if (!options.confirm.empty() || !options.retire.empty()) return SettleDoubtful(context, options, client);
  if (!options.dry_run) code::FollowProject(client, context.agent(), WorkingProject(context.settings));
  v1::ConsolidateRequest request;
  request.set_agent_id(context.agent());
  request.set_dry_run(options.dry_run);
  request.set_limit(options.limit);
  Report report;
  RETURN_IF_ERROR(client.Call(proto::Method("Consolidate"), request, report));
  Print(context, client::ToJson(report), [&] { PrintReport(report); });
  return absl::OkStatus();
}

}  // namespace

void AddConsolidateCommand(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<ConsolidateOptions>();
  CLI::App* command =
      app.add_subcommand("consolidate", "Promote what recurs, retire what is spent, and list what to review");
  CLI::Option* dry_run = command->add_flag("--dry-run", options->dry_run, "Only say what would happen");
  command->add_option("--limit", options->limit, "The most entries in each list")->capture_default_str();
  CLI::Option* supersede = command->add_option("--supersede", options->supersede,
                                               "Only settle a pair: the second replaces the first");
  CLI::Option* keep_both =
      command->add_option("--keep-both", options->keep_both, "Only settle a pair: both are right");
  for (CLI::Option* option : {supersede, keep_both}) option->expected(2)->type_name("REF")->excludes(dry_run);
  supersede->excludes(keep_both);
  CLI::Option* confirm = command->add_option("--confirm", options->confirm, "Only say that these still hold");
  CLI::Option* retire = command->add_option("--retire", options->retire, "Only take these out of use");
  for (CLI::Option* option : {confirm, retire})
    option->type_name("REF")->excludes(dry_run, supersede, keep_both);
  confirm->excludes(retire);

  commands.push_back({command, [options](const Context& context) { return Consolidate(context, *options); }});
}

}  // namespace remora::cli
