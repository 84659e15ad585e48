#include "cli/conversations/command.h"

#include <absl/strings/str_join.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/commands/arguments.h"
#include "cli/conversations/printing.h"
#include "cli/conversations/resume.h"
#include "client/project/project.h"
#include "client/service_client.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::conversations {
namespace {

using client::Json;
using client::Member;

struct Options {
  std::vector<std::string> words;
  bool resume = false;
  ResumeOptions resuming;
  std::optional<std::string> share;
  std::optional<std::string> unshare;
};

absl::Status ChangeSharing(const Context& context, const std::string& project, bool shared) {
  if (!utf8::IsValid(project)) return InvalidArgument("a project's name must be valid UTF-8");
  ASSIGN_OR_RETURN(const Json result,
                   RunRpc(context, "ShareConversations",
                          {{"agent_id", context.agent()}, {"project_id", project}, {"shared", shared}}));
  Print(context, result, [&] {
    if (shared) {
      fmt::print("Every project's recall now finds the conversations of {}. Hooks do not inject them.\n",
                 PrintableLine(project));
    } else {
      fmt::print("The conversations of {} are found in that project only.\n", PrintableLine(project));
    }
  });
  return absl::OkStatus();
}

// The arguments of ListConversations.
absl::StatusOr<Json> ListRequest(const Context& context, Json request, bool names_project,
                                 const std::vector<std::string>& words) {
  if (request.contains("on")) {
    const Json day = request["on"];
    request.erase("on");
    request.update({{"since", day}, {"until", day}});
  }
  const std::string& setting = context.settings.project;
  if (!names_project && setting != "*") {
    const Project here = WorkingProject(context.settings);
    if (here.is_repository || !setting.empty()) request["project_id"] = here.id;
  }
  if (Member(request, "project_id") == "*") request.erase("project_id");
  request["words"] = absl::StrJoin(words, " ");
  return request;
}

// Text is printed a page at a time.
absl::Status ShowConversation(const Context& context, client::ServiceClient& client, Json page) {
  const Json summary = page["summary"];
  Json rows = Json::array();
  RowPrinter printer;
  if (!context.json) PrintSummary(summary);
  while (true) {
    for (Json& row : page["rows"]) context.json ? rows.push_back(std::move(row)) : printer.Add(row);
    if (!page.contains("next_cursor")) break;
    const Json request = {{"agent_id", context.agent()},
                          {"conversation", summary["conversation"]},
                          {"cursor", page["next_cursor"]}};
    ASSIGN_OR_RETURN(page, CallWithJson(client, "ReadConversation", request));
  }
  Print(context, {{"summary", summary}, {"rows", std::move(rows)}}, [] {});
  return absl::OkStatus();
}

// The first page of the conversation that `words` name. Nullopt if they are to be searched for.
absl::StatusOr<std::optional<Json>> ReadNamed(const Context& context, client::ServiceClient& client,
                                              const std::vector<std::string>& words) {
  constexpr size_t kLongestId = 256;
  if (words.size() != 1 || words.front().empty() || words.front().size() > kLongestId) return std::nullopt;
  absl::StatusOr<Json> page = CallWithJson(client, "ReadConversation",
                                           {{"agent_id", context.agent()}, {"conversation", words.front()}});
  if (page.ok()) return std::optional<Json>(std::in_place, *std::move(page));
  if (absl::IsNotFound(page.status()) && !RecordRef::Parse(words.front())) return std::nullopt;
  return page.status();
}

absl::Status RunConversations(const Context& context, const Arguments& filters, bool names_project,
                              const Options& options) {
  if (options.share) return ChangeSharing(context, *options.share, true);
  if (options.unshare) return ChangeSharing(context, *options.unshare, false);
  if (!std::ranges::all_of(options.words, utf8::IsValid))
    return InvalidArgument("the words must be valid UTF-8");
  const bool resumes = options.resume || !options.resuming.with.empty();
  client::ServiceClient client(context.settings, {});
  ASSIGN_OR_RETURN(std::optional<Json> page, ReadNamed(context, client, options.words));
  if (page && !resumes) return ShowConversation(context, client, *std::move(page));
  Json summary;
  if (page) {
    summary = Member(*page, "summary");
  } else {
    ASSIGN_OR_RETURN(Json given, filters.For(context));
    ASSIGN_OR_RETURN(const Json request,
                     ListRequest(context, std::move(given), names_project, options.words));
    ASSIGN_OR_RETURN(const Json listing, CallWithJson(client, "ListConversations", request));
    PrintNotice(client.TakeNotice());
    if (!resumes) {
      Print(context, listing, [&] { PrintListing(request, listing); });
      return absl::OkStatus();
    }
    if (Member(listing, "conversations").empty()) return NotFound("{}", NoneFound(request));
    summary = Member(listing, "conversations").front();
  }
  return Resume(context, summary, options.resuming);
}

}  // namespace

void AddConversationsCommand(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<Options>();
  CLI::App* command =
      app.add_subcommand("conversations", "List past conversations, show one, or go on with it");
  AddWords(*command, "words", options->words,
           "Words to search for; or a conversation's ref or id, to show it");
  const Arguments filters(command);
  const CLI::Option* project =
      filters.Project("By default, this repository's, or all outside one; * for all");
  CLI::Option* on = filters.Text("--on", "on", "DATE", R"(Such as 2026-03-01, yesterday or "last week")");
  filters.Text("--since", "since", "DATE", "From the start of that day")->excludes(on);
  filters.Text("--until", "until", "DATE", "To the end of that day")->excludes(on);
  filters.Text("--branch", "branch", "NAME", "Only those that ended on this branch");
  filters.Text("-n,--limit", "limit", "INT", "How many at most; by default, 20");
  filters.Text("--cursor", "cursor", "TEXT", "Go on where the last list ended");
  CLI::Option* resume = command->add_flag("-r,--resume", options->resume,
                                          "Reopen it, or the latest that is found, in its editor");
  CLI::Option* with =
      command->add_option("--with", options->resuming.with, "Hand it to this editor instead, with a summary")
          ->type_name("EDITOR");
  CLI::Option* dry_run = command->add_flag("--dry-run", options->resuming.dry_run,
                                           "With --resume or --with: only show what would be run");
  const auto add_sharing = [&](const char* flag, std::optional<std::string>& name, const char* description) {
    return command
        ->add_option_function<std::string>(
            flag, [&name](const std::string& given) { name = given; }, description)
        ->type_name("PROJECT")
        ->excludes(resume, with, dry_run);
  };
  CLI::Option* share = add_sharing("--share", options->share,
                                   "Let every project's recall find this one's, as for a chat export");
  add_sharing("--unshare", options->unshare, "End that")->excludes(share);
  commands.push_back({.parser = command, .run = [=](const Context& context) {
                        return RunConversations(context, filters, project->count() > 0, *options);
                      }});
}

}  // namespace remora::cli::conversations
