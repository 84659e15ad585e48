// VS Code's conversations, in <profile>/workspaceStorage/<hash>/. It keeps every chat in chatSessions/. While
// there are hooks, Copilot also writes GitHub.copilot-chat/transcripts/<conversation>.jsonl, and keeps 20.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"
#include "cli/editors/vscode_chats.h"
#include "client/project/percent_encoding.h"
#include "common/os/file.h"

namespace remora::cli::editors::vscode {
namespace {

// A transcript says whether a tool worked, but not how a command ended. Only the chat has that.
void ReadToolCall(Value line, Conversation& conversation) {
  const Value data = line["data"];
  const Value arguments = data["arguments"];
  const std::string_view tool = data["toolName"].text();
  Call call{.id = std::string(data["toolCallId"].text())};
  if (line["type"].text() == "tool.execution_complete") {
    const std::optional<absl::Time> time = line["timestamp"].time();
    if (const std::optional<Call> done = TakeCall(conversation, call.id, time))
      data["success"].is_false() ? Abandon(conversation, *done)
                                 : Complete(conversation, *done, {.time = time});
    return;
  }
  if (IsOneOf(tool, {"create_file", "replace_string_in_file", "multi_replace_string_in_file",
                     "insert_edit_into_file", "edit_notebook_file"})) {
    call.steps = {Edit(arguments["filePath"].text())};
    for (const Value edit : arguments["replacements"].items())
      call.steps.push_back(Edit(edit["filePath"].text()));
  } else if (tool == "apply_patch") {
    call.steps = EditsOfPatch(arguments["input"].text());
  } else if (tool == "manage_todo_list" && arguments["todoList"].is_list()) {
    call.steps = {ToDosOf(arguments["todoList"])};
  }
  Await(conversation, std::move(call));
}

class VsCodeReader final : public Reader {
 public:
  explicit VsCodeReader(const fs::path& transcript) : name_(transcript.stem()) {}

  bool Read(Value line, Conversation& conversation) override {
    if (Chat::Takes(line)) {
      chat_.Apply(line, conversation);
      return true;
    }
    const std::string_view type = line["type"].text();
    const Value data = line["data"];
    if (IsOneOf(type, {"user.message", "assistant.message"})) {
      conversation.Describe(name_);
      Utterance message{.role = type == "user.message" ? Role::kUser : Role::kAssistant,
                        .text = JoinedText(data["content"]),
                        .time = conversation.TimeOf(line["timestamp"]),
                        .former_id = std::string(line["id"].text())};
      ids_.Give(message, conversation.id());
      conversation.Add(std::move(message));
      return true;
    }
    if (type == "session.start")
      conversation.Describe(data["sessionId"].text(), data["context"]["cwd"].text());
    ReadToolCall(line, conversation);
    conversation.Called(data["toolName"].text(), data["arguments"], line["timestamp"]);
    const bool known = OpensWith(type, {"session.", "assistant.", "tool."});
    conversation.Skipped(known ? Skip::kNotConversation : Skip::kUnknown);
    return true;
  }

  void Finish(Conversation& conversation) override { chat_.AddTurns(name_, conversation); }
  bool CanResume() const override { return false; }

 private:
  const std::string name_;
  ChatIds ids_;
  Chat chat_;
};

std::unique_ptr<Reader> NewReader(const fs::path& transcript, bool /*from_start*/) {
  return std::make_unique<VsCodeReader>(transcript);
}

Selection IdentifyingMembers() { return {"type", "data", "kind", "v.requests", "requests", "creationDate"}; }

bool Recognises(Value line, const fs::path& /*file*/) {
  if (line["kind"].exists() && line["v"]["requests"].is_list()) return true;
  return IsOneOf(line["type"].text(), {"session.start", "user.message", "assistant.message"}) &&
         line["data"].is_object();
}

bool RecognisesDocument(Value document, const fs::path& /*file*/) {
  return document["requests"].is_list() && document["creationDate"].exists();
}

// Those of a window that was opened on a .code-workspace file, or else the folder of that file.
Paths FoldersOfWorkspace(const fs::path& file) {
  Paths folders;
  const Json listed = ValueIn(file, {"folders"});
  for (const Value folder : Value(listed).items()) {
    const std::string path = folder["path"].exists() ? std::string(folder["path"].text())
                                                     : client::PathOfUri(folder["uri"].text());
    if (!path.empty()) folders.push_back(RealPath(file.parent_path() / path));
  }
  return folders.empty() ? Paths{file.parent_path()} : folders;
}

PathHints HintsFromPath(const fs::path& transcript) {
  fs::path storage = transcript.parent_path().parent_path();
  if (transcript.parent_path().filename() == "transcripts") storage = storage.parent_path();
  if (storage.parent_path().filename() != "workspaceStorage") return {};
  PathHints where{.slug = storage.filename()};
  const Json opened = ValueIn(storage / "workspace.json", {});
  where.folder = client::PathOfUri(Value(opened)["folder"].text());
  if (const std::string file = client::PathOfUri(Value(opened)["workspace"].text()); !file.empty()) {
    where.other_folders = FoldersOfWorkspace(file);
    where.folder = where.other_folders.front();
  }
  return where;
}

Paths FindTranscripts(const Environment& environment) {
  const fs::path config = ConfiguredFolder(environment, "XDG_CONFIG_HOME", "~/.config");
  Paths found;
  for (const fs::path& data : {config / "Code", config / "Code - Insiders", config / "VSCodium",
                               ExpandHome("~/.vscode-server/data", environment)}) {
    for (const std::string_view pattern : {"User/workspaceStorage/*/*.copilot-chat/transcripts/*.jsonl",
                                           "User/workspaceStorage/*/chatSessions/*.json*",
                                           "User/globalStorage/emptyWindowChatSessions/*.json*"}) {
      std::ranges::move(FindPaths(data, pattern), std::back_inserter(found));
    }
  }
  // A document is left behind when its chat becomes a log.
  std::erase_if(found, [](const fs::path& file) {
    return file.extension() != ".jsonl" && (file.extension() != ".json" || Exists(file.native() + "l"));
  });
  return found;
}

bool IsChat(const fs::path& file) { return file.parent_path().filename() != "transcripts"; }

Selection Members() {
  return Selection{"type",
                   "id",
                   "timestamp",
                   "data.content.type",
                   "data.content.text",
                   "data.sessionId",
                   "data.context.cwd",
                   "data.toolName",
                   "data.toolCallId",
                   "data.success",
                   "data.arguments.input?",
                   "data.arguments.todoList.title?",
                   "data.arguments.todoList.status",
                   "data.arguments.content?",
                   "data.arguments.summary?",
                   "data.arguments.filePath",
                   "data.arguments.replacements.filePath"}
      .With("", Chat::Members());
}

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {
    .find = FindTranscripts,
    .identifying_members = IdentifyingMembers,
    .recognises = Recognises,
    .recognises_document = RecognisesDocument,
    .recognises_loosely = true,
    .members = Members,
    .make_reader = NewReader,
    .path_hints = HintsFromPath,
    .has_last_word = IsChat,
};

}  // namespace remora::cli::editors::vscode
