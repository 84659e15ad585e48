// The files of a repository from which editors take instructions, and which editor loads which.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora::cli {

struct InstructionFile {
  enum class Format : uint8_t {
    kAgents,       // AGENTS.md
    kClaude,       // CLAUDE.md and .claude/CLAUDE.md
    kClaudeRule,   // .claude/rules/**/*.md, with `paths`
    kGemini,       // GEMINI.md
    kCursorRule,   // .cursor/rules/**/*.mdc, with `globs`, `alwaysApply` and `description`
    kCursorRules,  // .cursorrules
    kCopilot,      // .github/copilot-instructions.md
    kCopilotRule,  // .github/instructions/**/*.instructions.md, with `applyTo` and `description`
  };

  Format format = Format::kAgents;
  std::string folder;  // That it holds for, from the root. Empty for the whole repository.
};

// By its path from the repository's root.
std::optional<InstructionFile> InstructionFileAt(std::string_view path);

// The editors that load it themselves. One that does so only when it works in the file's folder is given as
// "codex:apps/web". Looks under `root` for the files that would hide this one.
std::vector<std::string> LoadersOf(const InstructionFile& file, const std::filesystem::path& root);

// The same for a file that is in no project, such as ~/.codex/AGENTS.md.
std::vector<std::string> LoadersOfUsersFile(const std::filesystem::path& file);

// The editor that loads what such a file names as "@docs/style.md". Empty if there is none.
std::string_view IncluderOf(const InstructionFile& file);

}  // namespace remora::cli
