// VS Code and Copilot CLI read the same hooks and instructions, so set-up writes the same for both.
#pragma once

#include <array>

#include "cli/editors/support.h"

namespace remora::cli::editors::copilot_folder {

// VS Code has no SessionEnd, and passes over it.
inline constexpr auto kEvents = std::to_array<HookEvent>({
    {"SessionStart", Moment::kStart},
    {"SubagentStart", Moment::kSubagentStart},
    {"UserPromptSubmit", Moment::kPrompt},
    {"PreToolUse", Moment::kTool},
    {"PostToolUse", Moment::kResult},
    {"PreCompact", Moment::kCompacting},
    {"Stop", Moment::kStop},
    {"SessionEnd", Moment::kEnd},
});

inline constexpr HookFileFormat kHookFile = {
    .grouped = false, .version = 1, .installed_as = "vscode", .must_succeed = true};

// `layout`, with the files in `folder`.
inline SettingsLayout WithFilesIn(const fs::path& folder, SettingsLayout layout) {
  layout.hook_file = folder / "hooks/remora.json";
  layout.policy_file = folder / "instructions/remora.instructions.md";
  layout.policy_header = "---\napplyTo: \"**\"\n---\n\n";
  return layout;
}

}  // namespace remora::cli::editors::copilot_folder
