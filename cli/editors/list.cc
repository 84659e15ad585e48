#include "cli/editors/list.h"

#include <algorithm>
#include <array>

// A line for each editor: the name of its file, which is also the namespace of its `kEditor`.
#define REMORA_EDITORS(EDITOR) \
  EDITOR(claude_code)          \
  EDITOR(codex)                \
  EDITOR(cursor)               \
  EDITOR(gemini_cli)           \
  EDITOR(vscode)               \
  EDITOR(copilot_cli)          \
  EDITOR(claude_desktop)       \
  EDITOR(opencode)

#define REMORA_DECLARE_EDITOR(name) \
  namespace editors::name {         \
  extern const Editor kEditor;      \
  }
#define REMORA_EDITOR_ADDRESS(name) &editors::name::kEditor,

namespace remora::cli {

REMORA_EDITORS(REMORA_DECLARE_EDITOR)

std::span<const Editor* const> Editors() {
  static constexpr std::array kAll = {REMORA_EDITORS(REMORA_EDITOR_ADDRESS)};
  return kAll;
}

const Editor* FindEditor(std::string_view name) {
  const auto found = std::ranges::find(Editors(), name, &Editor::name);
  return found == Editors().end() ? nullptr : *found;
}

std::vector<const Editor*> EditorsWithTranscripts() {
  std::vector<const Editor*> found;
  for (const bool loosely : {false, true}) {
    for (const Editor* editor : Editors()) {
      if (editor->transcripts && editor->transcripts->recognises_loosely == loosely) found.push_back(editor);
    }
  }
  return found;
}

std::vector<std::string_view> NamesWithHooks() {
  std::vector<std::string_view> names;
  for (const Editor* editor : Editors()) {
    if (editor->hooks) names.push_back(editor->name);
  }
  return names;
}

std::vector<std::string_view> LaunchablePrograms() {
  std::vector<std::string_view> programs;
  for (const Editor* editor : Editors()) {
    if (editor->launch) programs.push_back(editor->program);
  }
  return programs;
}

}  // namespace remora::cli
