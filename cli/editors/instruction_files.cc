#include "cli/editors/instruction_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace remora::cli {
namespace {

using InstructionFormat = InstructionFile::Format;

struct InstructionPath {
  std::string_view start;  // After the folder. The whole rest, unless there is an `ending`.
  std::string_view ending;
  InstructionFormat format;
};

constexpr auto kInstructionPaths = std::to_array<InstructionPath>({
    {"/.claude/rules/", ".md", InstructionFormat::kClaudeRule},
    {"/.cursor/rules/", ".mdc", InstructionFormat::kCursorRule},
    {"/.github/instructions/", ".instructions.md", InstructionFormat::kCopilotRule},
    {"/.github/copilot-instructions.md", "", InstructionFormat::kCopilot},
    {"/.claude/CLAUDE.md", "", InstructionFormat::kClaude},
    {"/CLAUDE.md", "", InstructionFormat::kClaude},
    {"/AGENTS.md", "", InstructionFormat::kAgents},
    {"/GEMINI.md", "", InstructionFormat::kGemini},
    {"/.cursorrules", "", InstructionFormat::kCursorRules},
});

bool HoldsAnyOf(const std::filesystem::path& folder, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) {
    std::error_code error;
    return std::filesystem::exists(folder / name, error);
  });
}

}  // namespace

std::optional<InstructionFile> InstructionFileAt(std::string_view path) {
  const std::string whole = fmt::format("/{}", path);
  for (const auto& [start, ending, format] : kInstructionPaths) {
    const size_t at = whole.rfind(start);
    if (at == std::string::npos || !whole.ends_with(ending.empty() ? start : ending)) continue;
    return InstructionFile{.format = format, .folder = at == 0 ? "" : whole.substr(1, at - 1)};
  }
  return std::nullopt;
}

std::vector<std::string> LoadersOf(const InstructionFile& file, const std::filesystem::path& root) {
  const std::filesystem::path folder = root / file.folder;
  std::vector<std::string> loaders;
  // These find a file in a subfolder as soon as they touch what is there.
  const auto anywhere = [&](std::initializer_list<const char*> editors) {
    loaders.insert(loaders.end(), editors.begin(), editors.end());
  };
  // These look only in the folder that they were started in, or above it too.
  const auto from_inside = [&](std::string_view editor) {
    loaders.push_back(fmt::format("{}{}{}", editor, file.folder.empty() ? "" : ":", file.folder));
  };
  const auto has_claude_file = [](const std::filesystem::path& place) {
    return HoldsAnyOf(place, {"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"});
  };
  switch (file.format) {
    case InstructionFormat::kAgents:
      anywhere({"cursor", "copilot-cli"});
      from_inside("vscode");
      from_inside("opencode");
      if (!HoldsAnyOf(folder, {"AGENTS.override.md"})) from_inside("codex");
      if (!has_claude_file(root) && !has_claude_file(folder)) anywhere({"claude-code"});
      break;
    case InstructionFormat::kClaude:
      anywhere({"claude-code", "copilot-cli"});
      from_inside("vscode");
      if (!HoldsAnyOf(folder, {"CLAUDE.md"})) break;
      from_inside("cursor");
      if (!HoldsAnyOf(root, {"AGENTS.md"}) && !HoldsAnyOf(folder, {"AGENTS.md"})) from_inside("opencode");
      break;
    case InstructionFormat::kClaudeRule:
      anywhere({"claude-code"});
      from_inside("vscode");
      break;
    case InstructionFormat::kGemini:
      anywhere({"gemini-cli", "copilot-cli"});
      break;
    case InstructionFormat::kCursorRule:
      anywhere({"cursor"});
      break;
    case InstructionFormat::kCursorRules:
      from_inside("cursor");
      break;
    case InstructionFormat::kCopilot:
    case InstructionFormat::kCopilotRule:
      anywhere({"copilot-cli"});
      from_inside("vscode");
      break;
  }
  return loaders;
}

std::vector<std::string> LoadersOfUsersFile(const std::filesystem::path& file) {
  const std::string& path = file.native();
  if (path.ends_with("/.claude/CLAUDE.md") || path.find("/.claude/rules/") != std::string::npos)
    return {"claude-code", "vscode"};
  if (path.ends_with("/.codex/AGENTS.md")) return {"codex"};
  if (path.ends_with("/.gemini/GEMINI.md")) return {"gemini-cli"};
  if (path.ends_with("/opencode/AGENTS.md")) return {"opencode"};
  return {};
}

std::string_view IncluderOf(const InstructionFile& file) {
  if (file.format == InstructionFormat::kClaude || file.format == InstructionFormat::kClaudeRule)
    return "claude-code";
  return file.format == InstructionFormat::kGemini ? "gemini-cli" : "";
}

}  // namespace remora::cli
