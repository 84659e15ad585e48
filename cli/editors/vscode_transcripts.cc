// VS Code's transcripts:
// <profile>/workspaceStorage/<hash>/GitHub.copilot-chat/transcripts/<conversation>.jsonl.
#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"

namespace remora::cli::editors::vscode {
namespace {

void ReadToolCall(Value call, Conversation& conversation) {
  if (!IsOneOf(call["toolName"].text(),
               {"create_file", "replace_string_in_file", "multi_replace_string_in_file",
                "insert_edit_into_file", "edit_notebook_file"})) {
    return;
  }
  conversation.Edited(call["arguments"]["filePath"].text());
  for (const Value edit : call["arguments"]["replacements"].items())
    conversation.Edited(edit["filePath"].text());
}

class VsCodeReader final : public Reader {
 public:
  bool Read(Value line, Conversation& conversation) override {
    const std::string_view type = line["type"].text();
    const Value data = line["data"];
    if (IsOneOf(type, {"user.message", "assistant.message"})) {
      conversation.Add({.role = type == "user.message" ? Role::kUser : Role::kAssistant,
                        .text = JoinedText(data["content"]),
                        .time = conversation.TimeOf(line["timestamp"]),
                        .id = std::string(line["id"].text())});
      return true;
    }
    if (type == "session.start")
      conversation.Describe(data["sessionId"].text(), data["context"]["cwd"].text());
    ReadToolCall(data, conversation);
    conversation.Called(data["toolName"].text(), data["arguments"], line["timestamp"]);
    const bool known = OpensWith(type, {"session.", "assistant.", "tool."});
    conversation.Skipped(known ? Skip::kNotConversation : Skip::kUnknown);
    return true;
  }
};

Selection IdentifyingMembers() { return {"type", "data"}; }

bool Recognises(Value line) {
  return IsOneOf(line["type"].text(), {"session.start", "user.message", "assistant.message"}) &&
         line["data"].is_object();
}

// Empty unless `uri` names a file on this machine.
std::string PathOfUri(std::string_view uri) {
  constexpr std::string_view kScheme = "file://";
  if (!uri.starts_with(kScheme)) return "";
  std::string path;
  for (uri.remove_prefix(kScheme.size()); !uri.empty();) {
    unsigned char byte = 0;
    const bool escaped = uri.size() >= 3 && uri.front() == '%' &&
                         std::from_chars(uri.data() + 1, uri.data() + 3, byte, 16).ptr == uri.data() + 3;
    path += escaped ? static_cast<char>(byte) : uri.front();
    uri.remove_prefix(escaped ? 3 : 1);
  }
  return path;
}

PathHints HintsFromPath(const fs::path& transcript) {
  const fs::path storage = transcript.parent_path().parent_path().parent_path();
  if (storage.parent_path().filename() != "workspaceStorage") return {};
  PathHints where{.slug = storage.filename()};
  Skips ignored;
  ForEachRecord(storage / "workspace.json", Framing::kDocument, {"folder"}, ignored,
                [&](Value workspace, uint64_t /*position*/) {
                  where.folder = PathOfUri(workspace["folder"].text());
                  return absl::OkStatus();
                })
      .IgnoreError();
  return where;
}

Paths FindTranscripts(const Environment& environment) {
  const fs::path config = ConfiguredFolder(environment, "XDG_CONFIG_HOME", "~/.config");
  Paths found;
  for (const fs::path& data : {config / "Code", config / "Code - Insiders", config / "VSCodium",
                               ExpandHome("~/.vscode-server/data", environment)}) {
    std::ranges::move(FindPaths(data, "User/workspaceStorage/*/*.copilot-chat/transcripts/*.jsonl"),
                      std::back_inserter(found));
  }
  return found;
}

Selection Members() {
  return {"type",
          "id",
          "timestamp",
          "data.content.type",
          "data.content.text",
          "data.sessionId",
          "data.context.cwd",
          "data.toolName",
          "data.arguments.content?",
          "data.arguments.summary?",
          "data.arguments.filePath",
          "data.arguments.replacements.filePath"};
}

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {
    .find = FindTranscripts,
    .identifying_members = IdentifyingMembers,
    .recognises = Recognises,
    .members = Members,
    .make_reader = MakeReader<VsCodeReader>,
    .path_hints = HintsFromPath,
};

}  // namespace remora::cli::editors::vscode
