// Codex's settings and hooks.
#include <absl/strings/ascii.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"

namespace remora::cli::editors::codex {
namespace {

// Settings.

SettingsLayout Layout(const Environment& environment, const Paths& /*planned*/) {
  const fs::path folder = SettingsFolder(environment, "CODEX_HOME", "~/.codex");
  // The override is read instead of AGENTS.md, unless it is blank.
  const fs::path override_file = folder / "AGENTS.override.md";
  const std::string override_text =
      setup::ReadContents(override_file).value_or(setup::Contents()).value_or("");
  return {.folder = folder,
          .server_file = folder / "config.toml",
          .servers = {"mcp_servers"},
          .hook_file = folder / "hooks.json",
          .policy_file =
              absl::StripAsciiWhitespace(override_text).empty() ? folder / "AGENTS.md" : override_file};
}

// Hooks.

constexpr auto kEvents = std::to_array<HookEvent>({
    {"SessionStart", Moment::kStart},
    {"UserPromptSubmit", Moment::kPrompt},
    {"PreToolUse", Moment::kTool, "apply_patch"},
    {"Stop", Moment::kStop},
    {"PreCompact", Moment::kCompacting},
    {.name = "SessionEnd", .moment = Moment::kEnd, .timeout_seconds = 3},  // The most that it allows.
});

constexpr auto kFileTools = std::to_array<std::string_view>({"Edit", "MultiEdit", "Write", "NotebookEdit"});

// It also applies a patch that is given to its shell.
constexpr auto kPatchTools = std::to_array<std::string_view>({"Bash"});

}  // namespace

extern const TranscriptSupport kTranscripts;

extern constexpr Editor kEditor = {
    .name = "codex",
    .title = "Codex",
    .program = "codex",
    .layout = Layout,
    .hooks = HookSupport{.events = kEvents,
                         .after_install =
                             "In Codex, open /hooks and trust Remora's hooks. Until then it skips them.",
                         .file_tools = kFileTools,
                         .patch_tools = kPatchTools},
    .transcripts = &kTranscripts,
    // It adds instructions only from its command line or a profile. It also saves the user's choices to the
    // profile in use, so a temporary one would lose them.
    .launch = LaunchSupport{},
};

}  // namespace remora::cli::editors::codex
