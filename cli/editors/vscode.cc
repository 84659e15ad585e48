// VS Code's settings and hooks.
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"

namespace remora::cli::editors::vscode {
namespace {

// Settings.

SettingsLayout Layout(const Environment& environment, const Paths& /*planned*/) {
  const fs::path folder = ConfigFolder(environment) / "Code";
  const fs::path copilot = SettingsFolder(environment, "", "~/.copilot");
  return {.folder = folder,
          .server_file = folder / "User/mcp.json",
          .servers = {"servers"},
          .hook_file = copilot / "hooks/remora.json",
          .policy_file = copilot / "instructions/remora.instructions.md",
          .policy_header = "---\napplyTo: \"**\"\n---\n\n"};
}

// Hooks.

constexpr auto kEvents = std::to_array<HookEvent>({
    {"SessionStart", Moment::kStart},
    {"UserPromptSubmit", Moment::kPrompt},
    {"PreToolUse", Moment::kTool},
    {"PreCompact", Moment::kCompacting},
    {"Stop", Moment::kStop},
});

constexpr auto kFileTools = std::to_array<std::string_view>(
    {"create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file",
     "edit_notebook_file", "editFiles", "createFile", "Edit", "Write"});

Json Reply(const HookAnswer& answer) {
  Json reply = StandardReply(answer);
  if (!reply.contains("decision")) return reply;
  reply["hookEventName"] = answer.event;
  return {{"hookSpecificOutput", std::move(reply)}};
}

// None of these signs is certain, so they count only for a hook that VS Code is known to run.
bool IsSender(const Editor& installed_for, const Json& payload) {
  const Value fields(payload);
  return installed_for.hooks->run_by_other_editors &&
         (payload.contains("hookEventName") || fields["source"].text() == "new" ||
          fields["transcript_path"].text().find("copilot-chat") != std::string_view::npos);
}

Paths OwnHookFiles(const fs::path& user_home, const fs::path& folder) {
  Paths files;
  for (const fs::path& hooks : {user_home / ".copilot/hooks", folder / ".github/hooks"}) {
    std::error_code error;
    for (fs::directory_iterator entry(hooks, error); entry != fs::directory_iterator();
         entry.increment(error))
      if (entry->path().extension() == ".json") files.push_back(entry->path());
  }
  return files;
}

}  // namespace

extern const TranscriptSupport kTranscripts;

extern constexpr Editor kEditor = {
    .name = "vscode",
    .title = "VS Code",
    .program = "code",
    .layout = Layout,
    .server = {.type = "stdio", .workspace = ServerFormat::Workspace::kVariable},
    .hooks =
        HookSupport{.events = kEvents,
                    .file = {.grouped = false},
                    .reply = Reply,
                    .file_tools = kFileTools,
                    .compaction = HookSupport::Compaction::kLosesBriefing,
                    .foreign_hooks = ForeignHooks{.is_sender = IsSender, .own_hook_files = OwnHookFiles}},
    .transcripts = &kTranscripts,
};

}  // namespace remora::cli::editors::vscode
