// Copilot CLI's settings and hooks.
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/copilot_folder.h"
#include "cli/editors/support.h"
#include "common/os/terminal_mode.h"

namespace remora::cli::editors::copilot_cli {
namespace {

// Settings.

Layouts FindLayouts(const Environment& environment) {
  const fs::path folder = SettingsFolder(environment, "COPILOT_HOME", "~/.copilot");
  return {copilot_folder::WithFilesIn(
      folder, {.folder = folder, .server_file = folder / "mcp-config.json", .servers = {"mcpServers"}})};
}

// Hooks.

// Later releases report a tool by Claude Code's name for it, and a patch is then an Edit.
constexpr auto kFileTools = std::to_array<std::string_view>({"edit", "create", "Edit", "Write"});
constexpr auto kPatchTools = std::to_array<std::string_view>({"Edit"});
constexpr auto kShellTools = std::to_array<std::string_view>({"bash", "Bash"});

Json Reply(const HookAnswer& answer) {
  if (answer.moment == Moment::kStop) return StandardReply(answer);
  Json reply;
  if (answer.allows_tool) reply["permissionDecision"] = "allow";
  if (!answer.question.empty())
    reply.update({{"permissionDecision", "ask"}, {"permissionDecisionReason", answer.question}});
  if (!answer.text.empty()) reply["additionalContext"] = answer.text;
  return reply;
}

// Nothing in its payload tells `copilot --prompt` from its interface.
bool CanAsk(const Json& /*payload*/) { return TerminalTakesKeys(); }

std::string_view UnnamedEvent(const Json& payload) {
  return payload.contains("agentName") ? "SubagentStart" : "";
}

// Its payloads are like VS Code's, but it gives its hooks variables. So may a VS Code that its shell started.
bool IsSender(const Editor& installed_for, const Json& payload) {
  if (installed_for.name != copilot_folder::kHookFile.installed_as) return false;
  const Environment environment = CurrentEnvironment();
  return (environment.contains("COPILOT_CLI") || environment.contains("COPILOT_PROJECT_DIR")) &&
         Value(payload)["transcript_path"].text().find("copilot-chat") == std::string_view::npos;
}

}  // namespace

extern const TranscriptSupport kTranscripts;

extern constexpr Editor kEditor = {
    .name = "copilot-cli",
    .title = "Copilot CLI",
    .program = "copilot",
    .layouts = FindLayouts,
    .server = {.type = "local", .lists_tools = true},
    .hooks = HookSupport{.events = copilot_folder::kEvents,
                         .file = copilot_folder::kHookFile,
                         .reply = Reply,
                         .can_ask = CanAsk,
                         .unnamed_event = UnnamedEvent,
                         .drops_prompt_reply = true,
                         .own_tool_prefix = "remora-",
                         .file_tools = kFileTools,
                         .patch_tools = kPatchTools,
                         .shell_tools = kShellTools,
                         .compaction = HookSupport::Compaction::kKeepsBriefing,
                         .foreign_hooks = ForeignHooks{.is_sender = IsSender}},
    .transcripts = &kTranscripts,
};

}  // namespace remora::cli::editors::copilot_cli
