// <profile>/workspaceStorage/<hash>/GitHub.copilot-chat/transcripts/<conversation>.jsonl
#include <charconv>

#include "cli/base/local_files.h"
#include "cli/editors/transcript_host.h"
#include "cli/transcripts/markup.h"
#include "cli/transcripts/paths.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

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
    const bool known = OpensWith(type, {"session.", "assistant.", "tool."});
    conversation.Skipped(known ? Skip::kNotConversation : Skip::kUnknown);
    return true;
  }
};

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

Whereabouts Locate(const fs::path& transcript) {
  const fs::path storage = transcript.parent_path().parent_path().parent_path();
  if (storage.parent_path().filename() != "workspaceStorage") return {};
  Whereabouts where{.slug = storage.filename()};
  Skips ignored;
  ForEachRecord(storage / "workspace.json", Framing::kDocument, {"folder"}, ignored,
                [&](Value workspace, uint64_t /*position*/) {
                  where.folder = PathOfUri(workspace["folder"].text());
                  return absl::OkStatus();
                })
      .IgnoreError();
  return where;
}

std::vector<fs::path> FindTranscripts(const Environment& environment) {
  const fs::path config = ConfiguredFolder(environment, "XDG_CONFIG_HOME", "~/.config");
  std::vector<fs::path> found;
  for (const fs::path& data : {config / "Code", config / "Code - Insiders", config / "VSCodium",
                               ExpandHome("~/.vscode-server/data", environment)}) {
    std::ranges::move(FindPaths(data, "User/workspaceStorage/*/*.copilot-chat/transcripts/*.jsonl"),
                      std::back_inserter(found));
  }
  return found;
}

}  // namespace

const Host& VsCode() {
  static const Host host{
      .name = "vscode",
      .selection = {"type", "id", "timestamp", "data.content.type", "data.content.text", "data.sessionId",
                    "data.context.cwd", "data.toolName", "data.arguments.filePath",
                    "data.arguments.replacements.filePath"},
      .recognises = Recognises,
      .make_reader = [](const fs::path& /*transcript*/, bool /*from_start*/) -> std::unique_ptr<Reader> {
        return std::make_unique<VsCodeReader>();
      },
      .locate = Locate,
      .find_transcripts = FindTranscripts};
  return host;
}

}  // namespace remora::cli::capture
