// Gemini CLI's settings and hooks.
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"

namespace remora::cli::editors::gemini_cli {
namespace {

// Settings.

Layouts FindLayouts(const Environment& environment) {
  const fs::path folder = SettingsFolder(environment, "", "~/.gemini");
  const fs::path settings = folder / "settings.json";
  // The user may have it read files of other names instead.
  const Json names = ValueIn(settings, {"context", "fileName"});
  const bool renamed = !names.empty() && names.front().is_string() &&
                       std::ranges::none_of(names, [](const Json& name) { return name == "GEMINI.md"; });
  return {{.folder = folder,
           .server_file = settings,
           .servers = {"mcpServers"},
           .hook_file = settings,
           .policy_file =
               folder / (renamed ? fs::path(names.front().get<std::string>()).filename() : "GEMINI.md"),
           .permission_file = folder / "policies/remora.toml"}};
}

// The priority is low, so that the user's own rules win.
Json Allow(const std::string& server, const std::vector<std::string>& tools) {
  return fmt::format(
      "# Written by `remora setup`.\n[[rule]]\nmcpName = {}\ntoolName = {}\ndecision = \"allow\"\npriority = "
      "1\n",
      client::ToText(server), client::ToText(tools));
}

// Hooks.

constexpr auto kEvents = std::to_array<HookEvent>({
    {"SessionStart", Moment::kStart},
    {"BeforeAgent", Moment::kPrompt},
    // BeforeTool takes no context, and its "ask" would override a policy that denies the tool.
    {"AfterTool", Moment::kTool, "read_file|write_file|replace|run_shell_command"},
    {"AfterAgent", Moment::kStop},
    // It sends the automatic one before every request to its model, and only then looks at the size.
    {"PreCompress", Moment::kMayCompact},
    {"SessionEnd", Moment::kEnd},
});

constexpr auto kFileTools = std::to_array<std::string_view>({"read_file", "write_file", "replace"});
constexpr auto kShellTools = std::to_array<std::string_view>({"run_shell_command"});

Json Reply(const HookAnswer& answer) {
  Json reply = StandardReply(answer);
  if (reply.contains("decision")) reply["decision"] = "deny";
  return reply;
}

}  // namespace

extern const TranscriptSupport kTranscripts;

extern constexpr Editor kEditor = {
    .name = "gemini-cli",
    .title = "Gemini CLI",
    .program = "gemini",
    .layouts = FindLayouts,
    .allow = Allow,
    .hooks = HookSupport{.events = kEvents,
                         .file = {.timeout_in_milliseconds = true},
                         .reply = Reply,
                         .shows_notice = true,
                         .file_tools = kFileTools,
                         .shell_tools = kShellTools,
                         .compaction = HookSupport::Compaction::kLosesBriefing},
    .transcripts = &kTranscripts,
};

}  // namespace remora::cli::editors::gemini_cli
