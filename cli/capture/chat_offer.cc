#include "cli/capture/chat_offer.h"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/base/standard_input.h"
#include "cli/base/terminal.h"
#include "cli/capture/chat_exports.h"
#include "common/os/process.h"
#include "common/status.h"

namespace remora::cli::capture {

absl::Status OfferToShareChats(const Context& context, const std::string& agent, const Report& report) {
  for (const ChatService* service : {&ClaudeAi(), &ChatGpt()}) {
    const std::string project(service->name);
    if (report.dry_run || !report.projects.contains(project)) continue;
    client::Json request = {{"agent_id", agent}};
    ASSIGN_OR_RETURN(const client::Json state, RunRpc(context, "ShareConversations", request));
    if (std::ranges::count(state["projects"], client::Json(project)) > 0) continue;
    const std::string command =
        fmt::format("remora {}conversations",
                    agent == context.agent() ? "" : fmt::format("--agent {} ", PrintableLine(agent)));
    std::fflush(stdout);
    fmt::print(stderr,
               "These chats are in the project {}, so an agent's recall elsewhere does not find them.\n",
               project);
    const bool can_ask = !context.json && IsTerminal(StandardInput());
    if (can_ask) fmt::print(stderr, "Let every project's recall find them? They are never injected. [y/N] ");
    if (!can_ask || !AnswersYes()) {
      fmt::print(stderr, "`{} --share {}` lets every project's recall find them.\n", command, project);
      continue;
    }
    request.update({{"project_id", project}, {"shared", true}});
    RETURN_IF_ERROR(RunRpc(context, "ShareConversations", request).status());
    fmt::print(stderr, "Now it does. `{} --unshare {}` ends that.\n", command, project);
  }
  return absl::OkStatus();
}

}  // namespace remora::cli::capture
