#include "cli/distill/command.h"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/base/standard_input.h"
#include "cli/base/terminal.h"
#include "cli/distill/run.h"
#include "client/identify.h"
#include "client/local_dates.h"
#include "client/project/exclusions.h"
#include "client/project/project.h"
#include "client/service_client.h"
#include "common/os/process.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::distill {
namespace {

using client::Json;

constexpr int kInterrupted = 130;

struct Options {
  std::optional<std::string> project;
  std::string since;
  std::string with;
  std::string model;
  int timeout_seconds = 600;
  bool yes = false;
  bool dry_run = false;
  int exit_status = 0;
};

// Nullopt is every project.
std::optional<std::string> ChosenProject(Settings settings, const Options& options) {
  if (options.project == "*") return std::nullopt;
  if (options.project && options.project != "." && options.project != "auto") return options.project;
  if (options.project || settings.project.empty()) settings.project = "auto";
  return WorkingProject(settings).id;
}

absl::StatusOr<std::vector<Part>> ListParts(const Context& context, client::ServiceClient& client,
                                            const std::optional<std::string>& project,
                                            const std::string& since) {
  if (!utf8::IsValid(project.value_or("")) || !utf8::IsValid(since))
    return InvalidArgument("--project and --since must be valid UTF-8");
  v1::ListUnreadPartsRequest request;
  request.set_agent_id(context.agent());
  if (project) request.set_project_id(*project);
  request.set_since(since);
  client::IdentifyWorkingProject(client, request);
  client::ResolveLocalDates(request);
  v1::ListUnreadPartsResponse listed;
  RETURN_IF_ERROR(client.Call(proto::Method("ListUnreadParts"), request, listed));
  const Exclusions exclusions(context.settings);
  std::vector<Part> parts(listed.parts().begin(), listed.parts().end());
  const size_t excluded =
      std::erase_if(parts, [&](const Part& part) { return exclusions.Covers(part.project_id(), ""); });
  if (excluded > 0) PrintNotice("what the setting CAPTURE_EXCLUDE covers is left out");
  return parts;
}

std::string Amount(std::span<const Part> parts) {
  std::set<std::string> conversations;
  int64_t bytes = 0;
  for (const Part& part : parts) {
    conversations.insert(part.part().conversation());
    bytes += part.bytes();
  }
  return fmt::format("{} ({}, in {})", Count(std::ssize(conversations), "conversation", "conversations"),
                     FormatBytes(bytes), Count(std::ssize(parts), "request", "requests"));
}

absl::Status ShowPrompts(const Context& context, client::ServiceClient& client, std::span<const Part> parts) {
  Json prompts = Json::array();
  size_t number = 0;
  for (const Part& part : parts) {
    ASSIGN_OR_RETURN(std::string prompt, FetchPrompt(context, client, part));
    if (context.json) {
      prompts.push_back({{"conversation", part.part().conversation()}, {"text", std::move(prompt)}});
    } else {
      fmt::print("=== [{}/{}] {}\n{}\n", ++number, parts.size(), Describe(part), Printable(prompt));
    }
  }
  Print(context, {{"ok", true}, {"dry_run", true}, {"prompts", std::move(prompts)}},
        [&] { fmt::print("Would send {}. Nothing was sent.\n", Amount(parts)); });
  return absl::OkStatus();
}

absl::Status AskFirst(const File& stop) {
  if (!IsTerminal(StandardInput()))
    return FailedPrecondition("nothing was sent: there is no terminal to ask at, so it takes --yes");
  fmt::print(stderr, "`remora distill --dry-run` shows the text. Send it? [y/N] ");
  if (WaitReadable(StandardInput(), absl::InfiniteFuture(), stop) && AnswersYes()) return absl::OkStatus();
  return FailedPrecondition("nothing was sent");
}

std::string_view Explain(std::string_view verdict) {
  if (verdict == "not_said") return "whose quotation is not in the conversation";
  if (verdict == "not_the_users") return "not in the user's own words";
  if (verdict == "objected_to") return "from a reply that the user objected to";
  if (verdict == "withdrawn") return "erased, retired or changed since";
  return verdict == "known" ? "known already" : "malformed";
}

void PrintReport(const Context& context, const Report& report, int64_t parts) {
  Json result = {{"ok", report.fault.ok()},
                 {"parts_read", report.read},
                 {"parts_left", parts - report.read},
                 {"lessons", Json::array()},
                 {"refused", report.refused}};
  for (const auto& [ref, given] : report.kept) {
    result["lessons"].push_back({{"ref", ref},
                                 {"kind", given.kind()},
                                 {"content", given.content()},
                                 {"when", given.when()},
                                 {"quote", given.quote()}});
  }
  if (!report.kept.empty()) result["undo_run"] = report.run;
  if (!report.fault.ok()) result["error"] = Message(report.fault);
  Print(context, result, [&] {
    fmt::print("Kept {} from {}.\n", Count(std::ssize(report.kept), "lesson", "lessons"),
               Count(report.read, "part", "parts"));
    for (const auto& [verdict, count] : report.refused)
      fmt::print("  Left out {} {}.\n", count, Explain(verdict));
    if (!report.kept.empty())
      fmt::print("`remora undo {}` takes the run back, and `remora wrong REF` one lesson.\n", report.run);
    if (report.read < parts)
      fmt::print("{} left; `remora distill` goes on from there.\n",
                 Count(parts - report.read, "part is", "parts are"));
    std::fflush(stdout);
    if (!report.fault.ok()) fmt::print(stderr, "remora: {}\n", FailureText(report.fault));
  });
}

absl::Status Distill(const Context& context, Options& options) {
  // The client starts threads, so this comes first.
  const File stop = options.dry_run ? File() : CatchStopSignals();
  client::ServiceClient client(context.settings, {});
  const std::optional<std::string> project = ChosenProject(context.settings, options);
  const std::string place = project ? PrintableLine(*project) : "every project";
  ASSIGN_OR_RETURN(const std::vector<Part> parts, ListParts(context, client, project, options.since));
  if (parts.empty() && !context.json) {
    fmt::print("There is no unread conversation in {}. `remora import --history` brings in past ones.\n",
               place);
    return absl::OkStatus();
  }
  if (options.dry_run) return ShowPrompts(context, client, parts);

  Report report;
  if (!parts.empty()) {
    ASSIGN_OR_RETURN(const std::filesystem::path program, FindReader(options.with));
    fmt::print(stderr,
               "This sends {} of {} to {}{}, and so to its provider, on your account.\n"
               "It sends the stored turns, with secrets removed, and the lessons that are known already.\n",
               Amount(parts), place, PrintableLine(program.string()),
               options.model.empty() ? "" : fmt::format(" ({})", PrintableLine(options.model)));
    if (!options.yes) RETURN_IF_ERROR(AskFirst(stop));
    Reader reader(program, absl::Seconds(options.timeout_seconds), stop);
    report.fault = reader.Prepare(options.model);
    if (report.fault.ok()) report = ReadParts(context, client, reader, parts);
  }
  PrintReport(context, report, std::ssize(parts));
  if (!report.fault.ok()) options.exit_status = absl::IsCancelled(report.fault) ? kInterrupted : 1;
  return absl::OkStatus();
}

}  // namespace

void AddDistillCommand(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<Options>();
  CLI::App* command =
      app.add_subcommand("distill", "Have your own claude or codex find the lessons in past conversations");
  command
      ->add_option_function<std::string>(
          "-p,--project", [options](const std::string& project) { options->project = project; },
          "By default, the current one; '*' is all")
      ->type_name("PROJECT");
  command->add_option("--since", options->since, "Only what was said from then on")->type_name("DATE");
  command->add_option("--with", options->with, "By default, the first of them on PATH")
      ->check(CLI::IsMember({"claude", "codex"}));
  command->add_option("--model", options->model, "As that program names it; by default, its own choice");
  command->add_option("--timeout", options->timeout_seconds, "How long to wait for each reply")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 86'400))
      ->capture_default_str();
  command->add_flag("-y,--yes", options->yes, "Send without asking");
  command->add_flag("--dry-run", options->dry_run, "Only print what would be sent");
  command->footer("Exit status: 1 if a part is left unread, 130 if it was interrupted.");
  commands.push_back({command, [options](const Context& context) { return Distill(context, *options); },
                      [options] { return options->exit_status; }});
}

}  // namespace remora::cli::distill
