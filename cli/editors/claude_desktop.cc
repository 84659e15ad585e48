// Claude Desktop, which takes only an MCP server.

#include "cli/editors/support.h"

namespace remora::cli::editors::claude_desktop {
namespace {

Layouts FindLayouts(const Environment& environment) {
  const fs::path folder = ConfigFolder(environment) / "Claude";
  return {
      {.folder = folder, .server_file = folder / "claude_desktop_config.json", .servers = {"mcpServers"}}};
}

}  // namespace

extern constexpr Editor kEditor = {
    .name = "claude-desktop",
    .title = "Claude Desktop",
    .program = "claude-desktop",
    .layouts = FindLayouts,
    .server = {.workspace = ServerFormat::Workspace::kNone},
};

}  // namespace remora::cli::editors::claude_desktop
