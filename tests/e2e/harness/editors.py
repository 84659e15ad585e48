"""Editors' settings in a temporary home, read and acted on as the editors would."""

import json
import subprocess
import tomllib

from harness.shim import Shim
from harness.waiting import PATIENCE

# Each host's file of servers, the key that holds them, and its file of hooks.
HOSTS = {
    "claude-code": (".claude.json", "mcpServers", ".claude/settings.json"),
    "codex": (".codex/config.toml", "mcp_servers", ".codex/hooks.json"),
    "cursor": (".cursor/mcp.json", "mcpServers", ".cursor/hooks.json"),
    "gemini-cli": (".gemini/settings.json", "mcpServers", ".gemini/settings.json"),
    "vscode": (".config/Code/User/mcp.json", "servers", ".copilot/hooks/remora.json"),
    "copilot-cli": (".copilot/mcp-config.json", "mcpServers", ".copilot/hooks/remora.json"),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", "mcpServers", None),
    "opencode": (".config/opencode/opencode.json", "mcp", None),
}


class Editors:
    """What they start gets none of `store`'s settings from the environment, only what set-up saved."""

    def __init__(self, store):
        self.store = store
        self.home = store.home
        self.environment = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}

    def write(self, name, content):
        """Writes bytes or text as they are, and anything else as JSON."""
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2) + "\n"
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        path = self.home / name
        return tomllib.loads(path.read_text("utf-8-sig")) if path.suffix == ".toml" else json.loads(path.read_bytes())

    def servers(self, host):
        file, key, _ = HOSTS[host]
        return self.read(file)[key]

    def command_line(self, host, name="remora"):
        server = self.servers(host)[name]
        return server["command"] if host == "opencode" else [server["command"], *server["args"]]

    def handlers(self, host):
        """By event; each with the matcher of its group."""
        return {
            event: [
                {**handler, "matcher": item.get("matcher")} for item in items for handler in item.get("hooks", [item])
            ]
            for event, items in self.read(HOSTS[host][2])["hooks"].items()
        }

    def shim(self, host, workspace, name="remora"):
        """Starts the registered server, for an editor that has `workspace` open."""
        command = self.command_line(host, name)
        folder = self.home if host in {"cursor", "vscode", "claude-desktop"} else workspace
        variables = self.servers(host)[name].get("env", {})
        shim = self.store.adopt(Shim(command, {**self.environment, **variables}, folder, "2025-11-25"))
        shim.roots = [workspace.as_uri()]
        assert "result" in shim.handshake(roots={})
        return shim

    def fire(self, host, event, workspace, **fields):
        """Runs the registered hook of `event`, and returns the context that it gives."""
        [handler] = self.handlers(host)[event]
        done = subprocess.run(
            ["/bin/sh", "-c", handler["command"]],
            input=json.dumps({"hook_event_name": event, "cwd": str(workspace), **fields}).encode(),
            env=self.environment,
            cwd=workspace,
            capture_output=True,
            timeout=PATIENCE,
            check=True,
        )
        if not done.stdout:
            return ""
        output = json.loads(done.stdout)["hookSpecificOutput"]
        assert output["hookEventName"] == event
        return output["additionalContext"]
