// OpenCode, which takes an MCP server and instructions.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"

namespace remora::cli::editors::opencode {
namespace {

SettingsLayout Layout(const Environment& environment, const Paths& planned) {
  const fs::path folder = ConfigFolder(environment) / "opencode";
  SettingsLayout layout{
      .folder = folder,
      .server_file = folder / (Exists(folder / "opencode.jsonc") ? "opencode.jsonc" : "opencode.json"),
      .servers = {"mcp"},
      .policy_file = folder / "AGENTS.md"};
  // Version 2 nests the servers one level deeper.
  if (const Json inner = ValueIn(layout.server_file, {"mcp", "servers"});
      inner.is_object() && !inner.contains("type"))
    layout.servers.emplace_back("servers");
  // It reads Claude Code's instructions for as long as it has none of its own.
  const fs::path shared = SettingsFolder(environment, "", "~/.claude") / "CLAUDE.md";
  if (!Exists(layout.policy_file) && (Exists(shared) || std::ranges::count(planned, shared) > 0))
    layout.policy_file = shared;
  return layout;
}

}  // namespace

extern const TranscriptSupport kTranscripts;

extern constexpr Editor kEditor = {
    .name = "opencode",
    .title = "OpenCode",
    .program = "opencode",
    .layout = Layout,
    .server = {.type = "local", .command_is_list = true},
    .transcripts = &kTranscripts,
};

}  // namespace remora::cli::editors::opencode
