// Cursor's settings and hooks.
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"

namespace remora::cli::editors::cursor {
namespace {

// Settings.

Layouts FindLayouts(const Environment& environment) {
  const fs::path folder = SettingsFolder(environment, "", "~/.cursor");
  return {{.folder = folder,
           .server_file = folder / "mcp.json",
           .servers = {"mcpServers"},
           .hook_file = folder / "hooks.json"}};
}

// Hooks.

constexpr auto kEvents = std::to_array<HookEvent>({
    {"sessionStart", Moment::kStart},
    {"beforeSubmitPrompt", Moment::kPrompt},
    // Its hooks before a tool are to allow or deny it, and some releases take silence for a denial.
    {"postToolUse", Moment::kTool},
    {"postToolUseFailure", Moment::kTool},
    {"stop", Moment::kStop},
    {"preCompact", Moment::kCompacting},
    {"sessionEnd", Moment::kEnd},
});

constexpr auto kFileTools = std::to_array<std::string_view>(
    {"Read", "ReadFile", "Write", "Edit", "StrReplace", "Delete", "EditNotebook"});
constexpr auto kShellTools = std::to_array<std::string_view>({"Shell"});

Json Reply(const HookAnswer& answer) {
  Json reply;
  if (!answer.text.empty())
    reply[answer.moment == Moment::kStop ? "followup_message" : "additional_context"] = answer.text;
  if (answer.moment == Moment::kPrompt) reply["continue"] = true;
  return reply;
}

bool IsSender(const Editor& /*installed_for*/, const Json& payload) {
  return payload.contains("cursor_version");
}

Paths OwnHookFiles(const fs::path& user_home, const fs::path& folder) {
  return {user_home / ".cursor/hooks.json", folder / ".cursor/hooks.json"};
}

}  // namespace

extern const TranscriptSupport kTranscripts;

extern constexpr Editor kEditor = {
    .name = "cursor",
    .title = "Cursor",
    .program = "cursor",
    .layouts = FindLayouts,
    .server = {.type = "stdio", .workspace = ServerFormat::Workspace::kRoots},
    .hooks =
        HookSupport{.events = kEvents,
                    .file = {.grouped = false, .typed = false, .version = 1},
                    .reply = Reply,
                    .file_tools = kFileTools,
                    .shell_tools = kShellTools,
                    .compaction = HookSupport::Compaction::kKeepsBriefing,
                    .runs_outside_project = true,
                    .foreign_hooks = ForeignHooks{.is_sender = IsSender, .own_hook_files = OwnHookFiles}},
    .transcripts = &kTranscripts,
};

}  // namespace remora::cli::editors::cursor
