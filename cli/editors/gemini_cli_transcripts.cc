// Gemini CLI's transcripts: ~/.gemini/tmp/<slug>/chats/session-*.jsonl; formerly one object, in
// session-*.json.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <algorithm>

#include "cli/editors/support.h"
#include "common/hash.h"
#include "common/os/text_file.h"
#include "common/utf8.h"

namespace remora::cli::editors::gemini_cli {
namespace {

std::string TypedText(Value message) {
  std::string text;
  for (const std::string_view block : TextBlocks(message["displayContent"].Or(message["content"]))) {
    // The files that the prompt names with "@" follow it.
    const size_t files = block.find("--- Content from referenced files ---");
    AppendBlock(
        text, WithoutElements(block.substr(0, files), {"hook_context", "session_context", "state_snapshot"}));
    if (files != std::string_view::npos) break;
  }
  return text;
}

// The model is told "Output: ...", and then "Exit Code: 1" unless it was 0. Older versions begin with the
// command, and give every field, if only as "(none)".
void ReadCommand(Value call, std::optional<absl::Time> time, Conversation& conversation) {
  const Value arguments = call["args"];
  const std::vector<Value> results = call["result"].items();
  if (results.empty() || arguments["is_background"].is_true()) return;
  const Value response = results.front()["functionResponse"]["response"]["output"];
  std::string_view output = response.text();
  const std::string_view signal = AfterLast("\nSignal: ", output);
  if (!response.is_text() || (!signal.empty() && !OpensWith(signal, {"(none)", "0"})) ||
      OpensWith(output,
                {"Command was ", "Command moved to background", "Command is running in background"})) {
    return;
  }
  const std::optional<int> code = ExitCodeAt(AfterLast("\nExit Code: ", output));
  if (code) output = output.substr(0, output.rfind("\nExit Code: "));
  if (const size_t none = output.rfind("\nError: (none)"); none != std::string_view::npos)
    output = output.substr(0, none);
  bool is_whole = false;  // And not a model's summary of it.
  for (const std::string_view label : {"Output: ", "Stdout: "}) {
    const size_t at = output.find(label);
    if (is_whole || at == std::string_view::npos || (at > 0 && output[at - 1] != '\n')) continue;
    output.remove_prefix(at + label.size());
    is_whole = true;
  }
  Complete(conversation,
           {.command = std::string(arguments["command"].text()),
            .folder = std::string(arguments["dir_path"].Or(arguments["directory"]).text())},
           {.time = time, .output = output, .exit_code = is_whole ? code.value_or(0) : code});
}

void ReadWork(Value call, std::optional<absl::Time> time, Conversation& conversation) {
  const std::string_view tool = call["name"].text();
  const Value arguments = call["args"];
  if (IsOneOf(tool, {"write_file", "replace"})) conversation.Did(Edit(arguments["file_path"].text()), time);
  if (tool == "write_todos" && arguments["todos"].is_list())
    conversation.Did(ToDosOf(arguments["todos"]), time);
  if (tool == "run_shell_command") ReadCommand(call, time, conversation);
}

// Any record can revise any message before it, so a reading always starts at the top.
class GeminiReader final : public Reader {
 public:
  bool Read(Value record, Conversation& conversation) override {
    const Value header = record["$set"].Or(record);
    conversation.Describe(header["sessionId"].text());
    subagent_ = subagent_ || header["kind"].text() == "subagent";
    if (subagent_) {
      conversation.Skipped(Skip::kSubagent);
    } else if (record["$rewindTo"].is_text()) {
      Rewind(std::string(record["$rewindTo"].text()), conversation);
    } else if (record["type"].is_text()) {
      ReadMessage(record, conversation);
    } else if (record["$set"].is_object() || record["sessionId"].is_text()) {
      conversation.Title(header["summary"].text());
      ReadCheckpoint(header["messages"].items(), conversation);
    } else {
      conversation.Skipped(Skip::kUnknown);
    }
    return true;
  }

  bool CanResume() const override { return false; }

 private:
  void ReadMessage(Value message, Conversation& conversation) {
    const std::string_view type = message["type"].text();
    const std::string id(message["id"].text());
    Utterance utterance{.time = conversation.TimeOf(message["timestamp"]), .id = id};
    if (type == "user") utterance.text = TypedText(message);
    if (type == "gemini") {
      utterance.role = Role::kAssistant;
      for (const std::string_view piece : TextBlocks(message["content"])) utterance.text += piece;
    }
    const bool known = IsOneOf(type, {"user", "gemini", "info", "error", "warning"});
    const std::string key =
        conversation.Add(std::move(utterance), known ? Skip::kNotConversation : Skip::kUnknown);
    if (!id.empty()) NoteKey(id, key, conversation);
    size_t number = 0;
    for (const Value call : message["toolCalls"].items()) {
      conversation.Called(call["name"].text(), call["args"], call["timestamp"]);
      // A message is written again whenever it gains a call.
      const std::string place = fmt::format("{} {}", id, number++);
      if (IsOneOf(call["status"].text(), {"", "success"}) &&
          (id.empty() || calls_.insert(StableHash(place)).second))
        ReadWork(call, call["timestamp"].Or(message["timestamp"]).time(), conversation);
    }
  }

  void NoteKey(const std::string& id, const std::string& key, Conversation& conversation) {
    const auto [earlier, is_new] = keys_.try_emplace(id, key);
    if (is_new) {
      order_.push_back(id);
    } else if (earlier->second != key) {
      conversation.Retract(std::exchange(earlier->second, key));
    } else if (!key.empty()) {
      conversation.batch().turns.pop_back();  // Written again, with its tokens or its tool calls.
      conversation.batch().Weigh();
    }
  }

  // A whole new list of messages. Those that it lacks before the first that it keeps were only compacted
  // away; those that it lacks after that were undone.
  void ReadCheckpoint(const std::vector<Value>& messages, Conversation& conversation) {
    absl::flat_hash_set<std::string> kept;
    for (const Value message : messages) kept.emplace(message["id"].text());
    bool past_first = false;
    for (std::string& id : std::exchange(order_, {})) {
      const bool is_kept = kept.contains(id);
      past_first = past_first || (is_kept && !keys_[id].empty());
      is_kept || !past_first ? order_.push_back(std::move(id)) : Drop(id, conversation);
    }
    for (const Value message : messages) ReadMessage(message, conversation);
  }

  void Rewind(const std::string& id, Conversation& conversation) {
    for (; keys_.contains(id); order_.pop_back()) Drop(order_.back(), conversation);
  }

  void Drop(const std::string& id, Conversation& conversation) {
    conversation.Retract(keys_.extract(id).mapped());
  }

  bool subagent_ = false;
  std::vector<std::string> order_;                      // The ids of the messages that stand.
  absl::flat_hash_map<std::string, std::string> keys_;  // By id.
  absl::flat_hash_set<uint64_t> calls_;                 // Those whose work has been read.
};

Selection IdentifyingMembers() { return {"type", "sessionId", "projectHash", "startTime", "messages"}; }

bool Recognises(Value record, const fs::path& /*file*/) {
  if (record["type"].exists()) return record["type"].text() == "gemini";
  return record["sessionId"].is_text() &&
         (record["projectHash"].exists() || record["startTime"].exists() || record["messages"].is_list());
}

bool RecognisesDocument(Value document, const fs::path& file) {
  return document["messages"].is_list() && Recognises(document, file) && file.extension() != ".jsonl";
}

PathHints HintsFromPath(const fs::path& transcript) {
  if (transcript.parent_path().filename() != "chats") return {};
  const fs::path own = transcript.parent_path().parent_path();
  PathHints where{.folder = utf8::Trim(ReadTextFile(own / ".project_root").value_or("")),
                  .slug = own.filename()};
  if (!where.folder.empty()) return where;
  Skips ignored;
  ForEachRecord(own.parent_path().parent_path() / "projects.json", Framing::kDocument, {"projects.*"},
                ignored,
                [&](Value registry, uint64_t /*position*/) {
                  for (const Value project : registry["projects"].items()) {
                    if (project["value"].text() == where.slug) where.folder = project["key"].text();
                  }
                  return absl::OkStatus();
                })
      .IgnoreError();
  return where;
}

Paths FindTranscripts(const Environment& environment) {
  Paths found =
      FindPaths(ConfiguredFolder(environment, "GEMINI_CLI_HOME", "~") / ".gemini/tmp", "*/chats/session-*");
  std::erase_if(
      found, [](const fs::path& path) { return !IsOneOf(path.extension().native(), {".json", ".jsonl"}); });
  return found;
}

// A message stands alone, in the header's list, or in a patch to that list.
Selection Members() {
  const Selection message = {"id",
                             "timestamp",
                             "type",
                             "content.text",
                             "content.thought",
                             "displayContent.text",
                             "toolCalls.name",
                             "toolCalls.status",
                             "toolCalls.timestamp",
                             "toolCalls.result.functionResponse.response.output~",
                             "toolCalls.args.command?",
                             "toolCalls.args.dir_path",
                             "toolCalls.args.directory",
                             "toolCalls.args.is_background",
                             "toolCalls.args.todos.description?",
                             "toolCalls.args.todos.status",
                             "toolCalls.args.file_path",
                             "toolCalls.args.content?",
                             "toolCalls.args.summary?"};
  const Selection header = Selection{"sessionId", "kind", "summary"}.With("messages", message);
  return Selection{"$rewindTo"}.With("", message).With("", header).With("$set", header);
}

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {
    .find = FindTranscripts,
    .identifying_members = IdentifyingMembers,
    .recognises = Recognises,
    .recognises_document = RecognisesDocument,
    .members = Members,
    .make_reader = MakeReader<GeminiReader>,
    .path_hints = HintsFromPath,
};

}  // namespace remora::cli::editors::gemini_cli
