// VS Code's settings and hooks.
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/copilot_folder.h"
#include "cli/editors/support.h"

namespace remora::cli::editors::vscode {
namespace {

// Settings.

// Under WSL, SSH or a dev container, the window is elsewhere, and a server runs here with a profile of its
// own.
Layouts FindLayouts(const Environment& environment) {
  const auto layout = [&](const fs::path& folder, const char* profile) {
    return copilot_folder::WithFilesIn(
        SettingsFolder(environment, "", "~/.copilot"),
        {.folder = folder, .server_file = folder / profile / "mcp.json", .servers = {"servers"}});
  };
  const fs::path local = ConfigFolder(environment) / "Code";
  const fs::path remote = SettingsFolder(environment, "", "~/.vscode-server");
  Layouts layouts;
  if (Exists(local) || !Exists(remote)) layouts.push_back(layout(local, "User"));
  if (Exists(remote)) layouts.push_back(layout(remote, "data/User"));
  return layouts;
}

// Hooks.

constexpr auto kFileTools = std::to_array<std::string_view>(
    {"create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file",
     "edit_notebook_file", "editFiles", "createFile", "Edit", "Write"});
constexpr auto kShellTools =
    std::to_array<std::string_view>({"run_in_terminal", "runTerminalCommand", "Bash"});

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
    .layouts = FindLayouts,
    .server = {.type = "stdio", .workspace = ServerFormat::Workspace::kRoots},
    .brings = "copilot-cli",
    .hooks =
        HookSupport{.events = copilot_folder::kEvents,
                    .file = copilot_folder::kHookFile,
                    .reply = Reply,
                    .can_ask = [](const Json& /*payload*/) { return true; },
                    .shows_notice = true,
                    .file_tools = kFileTools,
                    .shell_tools = kShellTools,
                    .compaction = HookSupport::Compaction::kLosesBriefing,
                    .foreign_hooks = ForeignHooks{.is_sender = IsSender, .own_hook_files = OwnHookFiles}},
    .transcripts = &kTranscripts,
};

}  // namespace remora::cli::editors::vscode
