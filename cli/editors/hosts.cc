#include "cli/editors/hosts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "cli/base/local_files.h"
#include "cli/editors/guidance.h"
#include "common/status.h"

namespace remora::cli::setup {
namespace {

using enum Entry::Form;
using enum Host::HookShape;
using enum Host::Workspace;
using Planned = std::vector<Entry>;

// As ConfiguredFolder, but absolute and in one spelling, since the receipt knows a host by it.
fs::path Folder(const Environment& environment, std::string_view variable, const std::string& fallback) {
  std::error_code ignored;
  return (fs::absolute(ConfiguredFolder(environment, variable, fallback), ignored) / "")
      .lexically_normal()
      .parent_path();
}

fs::path ConfigFolder(const Environment& environment) {
  return Folder(environment, "XDG_CONFIG_HOME", "~/.config");
}

Json ValueIn(const fs::path& file, const KeyPath& path) {
  const absl::StatusOr<std::unique_ptr<Document>> document = ReadDocument(file);
  return document.ok() ? (*document)->Get(path).value_or(Json()) : Json();
}

Layout ClaudeCode(const Environment& environment, const Planned& /*planned*/) {
  const fs::path folder = Folder(environment, "CLAUDE_CONFIG_DIR", "~/.claude");
  // A new CLAUDE.md could hide an AGENTS.md. A rule hides nothing.
  const bool would_hide = !Exists(folder / "CLAUDE.md") &&
                          (Exists(folder / "AGENTS.md") || Exists(folder.parent_path() / "AGENTS.md"));
  return {.folder = folder,
          .server_file = Folder(environment, "CLAUDE_CONFIG_DIR", "~") / ".claude.json",
          .servers = {"mcpServers"},
          .hook_file = folder / "settings.json",
          .policy_file = folder / (would_hide ? "rules/remora.md" : "CLAUDE.md"),
          .skill_file = folder / "skills/remora/SKILL.md"};
}

Layout Codex(const Environment& environment, const Planned& /*planned*/) {
  const fs::path folder = Folder(environment, "CODEX_HOME", "~/.codex");
  // The override is read instead of AGENTS.md, unless it is blank.
  const fs::path override_file = folder / "AGENTS.override.md";
  const std::string override_text = ReadContents(override_file).value_or(Contents()).value_or("");
  return {.folder = folder,
          .server_file = folder / "config.toml",
          .servers = {"mcp_servers"},
          .hook_file = folder / "hooks.json",
          .policy_file =
              absl::StripAsciiWhitespace(override_text).empty() ? folder / "AGENTS.md" : override_file};
}

Layout Cursor(const Environment& environment, const Planned& /*planned*/) {
  const fs::path folder = Folder(environment, "", "~/.cursor");
  return {.folder = folder,
          .server_file = folder / "mcp.json",
          .servers = {"mcpServers"},
          .hook_file = folder / "hooks.json"};
}

Layout GeminiCli(const Environment& environment, const Planned& /*planned*/) {
  const fs::path folder = Folder(environment, "", "~/.gemini");
  const fs::path settings = folder / "settings.json";
  // The user may have it read files of other names instead.
  const Json names = ValueIn(settings, {"context", "fileName"});
  const bool renamed = !names.empty() && names.front().is_string() &&
                       std::ranges::none_of(names, [](const Json& name) { return name == "GEMINI.md"; });
  return {.folder = folder,
          .server_file = settings,
          .servers = {"mcpServers"},
          .hook_file = settings,
          .policy_file =
              folder / (renamed ? fs::path(names.front().get<std::string>()).filename() : "GEMINI.md")};
}

Layout VsCode(const Environment& environment, const Planned& /*planned*/) {
  const fs::path folder = ConfigFolder(environment) / "Code";
  const fs::path copilot = Folder(environment, "", "~/.copilot");
  return {.folder = folder,
          .server_file = folder / "User/mcp.json",
          .servers = {"servers"},
          .hook_file = copilot / "hooks/remora.json",
          .policy_file = copilot / "instructions/remora.instructions.md",
          .policy_header = "---\napplyTo: \"**\"\n---\n\n"};
}

Layout ClaudeDesktop(const Environment& environment, const Planned& /*planned*/) {
  const fs::path folder = ConfigFolder(environment) / "Claude";
  return {.folder = folder, .server_file = folder / "claude_desktop_config.json", .servers = {"mcpServers"}};
}

Layout OpenCode(const Environment& environment, const Planned& planned) {
  const fs::path folder = ConfigFolder(environment) / "opencode";
  Layout layout{
      .folder = folder,
      .server_file = folder / (Exists(folder / "opencode.jsonc") ? "opencode.jsonc" : "opencode.json"),
      .servers = {"mcp"},
      .policy_file = folder / "AGENTS.md"};
  // Version 2 has a level more.
  if (const Json inner = ValueIn(layout.server_file, {"mcp", "servers"});
      inner.is_object() && !inner.contains("type"))
    layout.servers.emplace_back("servers");
  // It reads Claude Code's instructions for as long as it has none of its own.
  const fs::path shared = Folder(environment, "", "~/.claude") / "CLAUDE.md";
  if (!Exists(layout.policy_file) &&
      (Exists(shared) || std::ranges::count(planned, shared, &Entry::file) > 0))
    layout.policy_file = shared;
  return layout;
}

Json Server(const Host& host, const Wiring& wiring, const std::vector<std::string>& own_arguments) {
  std::vector<std::string> words = {"--tools", wiring.tools, "--agent", wiring.agent};
  if (host.workspace != kNone) words.insert(words.end(), {"--project", "auto"});
  if (host.workspace == kVariable) words.insert(words.end(), {"--workspace", "${workspaceFolder}"});
  if (!wiring.home.empty()) words.insert(words.end(), {"--home", wiring.home.native()});
  words.insert(words.end(), own_arguments.begin(), own_arguments.end());

  Json server = Json::object();
  if (!host.server_type.empty()) server["type"] = host.server_type;
  if (host.server_type == "local") {
    words.insert(words.begin(), wiring.shim.native());
    server["command"] = words;
  } else {
    server["command"] = wiring.shim.native();
    server["args"] = words;
  }
  return server;
}

Json Hooks(const Host& host, const Wiring& wiring) {
  std::string command = fmt::format("{} hook {}", ShellWord(wiring.remora.native()), host.name);
  if (!wiring.home.empty()) command += " --home " + ShellWord(wiring.home.native());
  Json file = Json::object();
  if (host.hook_shape == kFlatVersioned) file["version"] = 1;
  for (const HookEvent& event : host.events) {
    Json handler = {{"type", "command"},
                    {"command", command},
                    {"timeout", event.seconds * (host.hook_shape == kGroupsInMilliseconds ? 1000 : 1)}};
    if (host.hook_shape == kFlatVersioned) handler.erase("type");
    Json group = Json::object();
    if (!event.matcher.empty()) group["matcher"] = event.matcher;
    group["hooks"].push_back(handler);
    const bool flat = host.hook_shape == kFlat || host.hook_shape == kFlatVersioned;
    file["hooks"][std::string(event.name)].push_back(flat ? handler : group);
  }
  return file;
}

}  // namespace

std::span<const Host> Hosts() {
  // clang-format off
  static const std::vector<Host> hosts = {
      {.name = "claude-code", .title = "Claude Code", .program = "claude", .layout = ClaudeCode,
       .server_type = "stdio",
       .events = {{"SessionStart"}, {"UserPromptSubmit"}, {"PreToolUse", "Edit|Write|MultiEdit|NotebookEdit"},
                  {"Stop"}, {"PreCompact"}, {"SessionEnd"}}},
      {.name = "codex", .title = "Codex", .program = "codex", .layout = Codex,
       .events = {{"SessionStart"}, {"UserPromptSubmit"}, {"PreToolUse", "apply_patch"}, {"Stop"}, {"PreCompact"},
                  {"SessionEnd", "", 3}},  // It allows no more.
       .after_hooks = "In Codex, open /hooks and trust Remora's hooks. Until then it skips them."},
      {.name = "cursor", .title = "Cursor", .program = "cursor", .layout = Cursor, .server_type = "stdio",
       .workspace = kVariable, .hook_shape = kFlatVersioned,
       .events = {{"sessionStart"}, {"beforeSubmitPrompt"}, {"postToolUse"}, {"stop"}, {"preCompact"},
                  {"sessionEnd"}}},
      {.name = "gemini-cli", .title = "Gemini CLI", .program = "gemini", .layout = GeminiCli,
       .hook_shape = kGroupsInMilliseconds,
       .events = {{"SessionStart"}, {"BeforeAgent"}, {"AfterTool", "read_file|write_file|replace"}, {"AfterAgent"},
                  {"PreCompress"}, {"SessionEnd"}}},
      {.name = "vscode", .title = "VS Code", .program = "code", .layout = VsCode, .server_type = "stdio",
       .workspace = kVariable, .hook_shape = kFlat,
       .events = {{"SessionStart"}, {"UserPromptSubmit"}, {"PreToolUse"}, {"PreCompact"}, {"Stop"}}},
      {.name = "claude-desktop", .title = "Claude Desktop", .program = "claude-desktop", .layout = ClaudeDesktop,
       .workspace = kNone},
      {.name = "opencode", .title = "OpenCode", .program = "opencode", .layout = OpenCode, .server_type = "local"},
  };
  // clang-format on
  return hosts;
}

const Host* FindHost(std::string_view name) {
  const auto found = std::ranges::find(Hosts(), name, &Host::name);
  return found == Hosts().end() ? nullptr : &*found;
}

bool IsInstalled(const Host& host, const Environment& environment) {
  const Layout layout = host.layout(environment, {});
  return Exists(layout.folder) || Exists(layout.server_file) || FindProgram(host.program, environment).ok();
}

std::vector<Entry> EntriesFor(const Host& host, const Layout& layout, const Wiring& wiring,
                              const std::string& server_name, const std::vector<std::string>& own_arguments) {
  std::vector<Entry> entries = {
      {.what = "server",
       .form = kServer,
       .file = layout.server_file,
       .path = Below(layout.servers, server_name),
       .value = Server(host, wiring, own_arguments),
       .program = wiring.shim},
      {.what = "hooks",
       .form = kHooks,
       .file = layout.hook_file,
       .value = Hooks(host, wiring),
       .program = wiring.remora},
      {.what = "policy",
       .form = layout.policy_header.empty() ? kBlock : kFile,
       .file = layout.policy_file,
       .value = layout.policy_header + std::string(kPolicy)},
      {.what = "skill", .form = kFile, .file = layout.skill_file, .value = kSkill},
  };
  std::erase_if(entries, [](const Entry& entry) { return entry.file.empty(); });
  for (Entry& entry : entries) {
    entry.host = host.name;
    entry.folder = layout.folder;
  }
  return entries;
}

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](char symbol) {
    return absl::ascii_isalnum(symbol) || std::string_view("/._-+:@").find(symbol) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return fmt::format("'{}'", absl::StrReplaceAll(std::string(text), {{"'", R"('\'')"}}));
}

}  // namespace remora::cli::setup
