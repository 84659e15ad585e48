// OpenCode's settings, and the events that opencode_plugin.js sends in place of hooks.
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"

namespace remora::cli::editors::opencode {
namespace {

// Settings.

// Whether it holds anything besides our block.
bool HasOwnInstructions(const fs::path& file) {
  const std::string text = setup::ReadContents(file).value_or(setup::Contents()).value_or("");
  const size_t begin = text.find(kPolicyBegin);
  const size_t end = text.find(kPolicyEnd, begin);
  const std::string rest =
      end == std::string::npos ? text : text.substr(0, begin) + text.substr(end + kPolicyEnd.size());
  return !absl::StripAsciiWhitespace(rest).empty();
}

Layouts FindLayouts(const Environment& environment) {
  const fs::path folder = ConfigFolder(environment) / "opencode";
  SettingsLayout layout{
      .folder = folder,
      .server_file = folder / (Exists(folder / "opencode.jsonc") ? "opencode.jsonc" : "opencode.json"),
      .servers = {"mcp"},
      .plugin_file = folder / "plugins/remora.js",
      .policy_file = folder / "AGENTS.md"};
  // Version 2 nests the servers one level deeper, and reads only AGENTS.md.
  if (const Json inner = ValueIn(layout.server_file, {"mcp", "servers"});
      inner.is_object() && !inner.contains("type")) {
    layout.servers.emplace_back("servers");
    return {layout};
  }
  // Version 1 reads Claude Code's instructions for as long as it has none of its own.
  const fs::path shared = SettingsFolder(environment, "", "~/.claude") / "CLAUDE.md";
  if (!Exists(layout.policy_file) && HasOwnInstructions(shared)) layout.policy_file = shared;
  return {layout};
}

// Hooks.

constexpr auto kEvents = std::to_array<HookEvent>({
    {"SessionStart", Moment::kStart},
    {"UserPromptSubmit", Moment::kPrompt},
    {"PostToolUse", Moment::kTool},
    {"Stop", Moment::kStop},
    {"PreCompact", Moment::kCompacting},
});

constexpr auto kFileTools = std::to_array<std::string_view>({"read", "edit", "write", "multiedit"});
constexpr auto kPatchTools = std::to_array<std::string_view>({"patch"});
constexpr auto kShellTools = std::to_array<std::string_view>({"bash", "shell"});

std::string Plugin(const std::vector<std::string>& command) {
  constexpr const char* kSource =
#include <opencode_plugin.inc>
      ;
  return absl::StrReplaceAll(kSource, {{R"(["remora", "hook", "opencode"])", client::ToText(command)}});
}

// The plug-in does not wait for the end of a turn, so it cannot extend one.
Json Reply(const HookAnswer& answer) {
  return answer.moment == Moment::kStop ? Json() : StandardReply(answer);
}

}  // namespace

extern const TranscriptSupport kTranscripts;

extern constexpr Editor kEditor = {
    .name = "opencode",
    .title = "OpenCode",
    .program = "opencode",
    .layouts = FindLayouts,
    .server = {.type = "local", .command_is_list = true},
    .hooks = HookSupport{.events = kEvents,
                         .plugin = Plugin,
                         .reply = Reply,
                         .file_tools = kFileTools,
                         .patch_tools = kPatchTools,
                         .shell_tools = kShellTools},
    .transcripts = &kTranscripts,
};

}  // namespace remora::cli::editors::opencode
