// Copilot CLI's transcripts: ~/.copilot/session-state/<conversation>/events.jsonl. A rewind cuts the file
// short.
#include <absl/container/flat_hash_map.h>

#include "cli/editors/copilot_cli_work.h"
#include "cli/editors/support.h"

namespace remora::cli::editors::copilot_cli {
namespace {

bool IsBookkeeping(std::string_view type) {
  return type == "abort" || IsOneOf(type.substr(0, type.find('.')), {"assistant",
                                                                     "auto_mode_switch",
                                                                     "capabilities",
                                                                     "command",
                                                                     "commands",
                                                                     "elicitation",
                                                                     "exit_plan_mode",
                                                                     "external_tool",
                                                                     "hook",
                                                                     "human_response",
                                                                     "mcp",
                                                                     "mcp_app",
                                                                     "model",
                                                                     "pending_messages",
                                                                     "permission",
                                                                     "sampling",
                                                                     "session",
                                                                     "skill",
                                                                     "subagent",
                                                                     "system",
                                                                     "tool",
                                                                     "user_input"});
}

class CopilotReader final : public Reader {
 public:
  explicit CopilotReader(bool from_start) : lists_all_(from_start) {}

  bool Read(Value line, Conversation& conversation) override {
    const std::string_view type = line["type"].text();
    const Value data = line["data"];
    if (type == "session.start" && std::exchange(lists_all_, false)) conversation.ListsAll();
    if (line["agentId"].exists() || data["parentToolCallId"].exists()) {
      conversation.Skipped(Skip::kSubagent);
    } else if (type == "user.message") {
      questions_.clear();
      const bool is_typed =
          IsOneOf(data["source"].text(), {"", "user"}) && !data["isAutopilotContinuation"].is_true();
      Add(line,
          {.text = is_typed ? JoinedText(data["content"]) : "",
           .mid_turn = data["delivery"].text() == "steering"},
          conversation, Skip::kInjected);
    } else if (type == "assistant.message") {
      Add(line, {.role = Role::kAssistant, .text = JoinedText(data["content"])}, conversation);
    } else if (type == "permission.completed") {
      const bool is_users = data["result"]["kind"].text() == "denied-interactively-by-user";
      Add(line, {.text = std::string(is_users ? data["result"]["feedback"].text() : ""), .mid_turn = true},
          conversation);
    } else if (const std::string call(data["toolCallId"].text());
               type == "tool.execution_complete" && questions_.contains(call)) {
      const auto asked = questions_.extract(call);
      const std::string_view result = data["result"]["content"].text();
      const bool answers = OpensWith(result, {"User responded: ", "User selected: "});
      Add(line,
          {.text = std::string(answers ? result.substr(result.find(':') + 1) : ""),
           .question = asked.mapped()},
          conversation);
    } else {
      ReadOther(line, conversation);
    }
    return true;
  }

  bool CanResume() const override { return questions_.empty(); }

 private:
  static void Add(Value line, Utterance message, Conversation& conversation,
                  Skip if_blank = Skip::kNotConversation) {
    message.time = conversation.TimeOf(line["timestamp"]);
    message.id = line["id"].text();
    message.scripted = message.role == Role::kUser && !conversation.state()["scripted"].empty();
    conversation.Add(std::move(message), if_blank);
  }

  void ReadOther(Value line, Conversation& conversation) {
    const std::string_view type = line["type"].text();
    const Value data = line["data"];
    if (type == "session.start") conversation.Describe(data["sessionId"].text());
    if (type.starts_with("session.")) {
      conversation.MoveTo(data["context"]["cwd"].Or(data["cwd"]).text());
      conversation.OnBranch(data["context"]["branch"].Or(data["branch"]).text());
    }
    if (type == "tool.execution_complete") ReadCallResult(data, line["timestamp"].time(), conversation);
    if (type == "system.message") {
      // Only its system prompt tells that it was started with -p.
      const bool is_scripted =
          data["content"].text().find("You are running in non-interactive mode") != std::string_view::npos;
      conversation.state()["scripted"] = is_scripted ? "1" : "";
    }
    if (type == "tool.execution_start") {
      const std::string_view tool = data["toolName"].text();
      const Value arguments = data["arguments"];
      ReadCall(data, conversation);
      if (tool == "ask_user")
        questions_[std::string(data["toolCallId"].text())] =
            arguments["question"].Or(arguments["message"]).text();
      conversation.Called(tool, arguments, line["timestamp"]);
    }
    conversation.Skipped(IsBookkeeping(type) ? Skip::kNotConversation : Skip::kUnknown);
  }

  bool lists_all_;
  absl::flat_hash_map<std::string, std::string> questions_;  // That await an answer, by their calls.
};

std::unique_ptr<Reader> NewReader(const fs::path& /*transcript*/, bool from_start) {
  return std::make_unique<CopilotReader>(from_start);
}

Selection IdentifyingMembers() { return {"type", "data.copilotVersion", "data.vscodeVersion"}; }

// VS Code writes events of the same form.
bool Recognises(Value line, const fs::path& file) {
  const Value data = line["data"];
  if (file.filename() == "events.jsonl")
    return IsOneOf(line["type"].text(), {"session.start", "user.message"});
  return line["type"].text() == "session.start" && data["copilotVersion"].exists() &&
         !data["vscodeVersion"].exists() && file.parent_path().filename() != "transcripts";
}

Paths FindTranscripts(const Environment& environment) {
  const fs::path folder = ConfiguredFolder(environment, "COPILOT_HOME", "~/.copilot") / "session-state";
  Paths found = FindPaths(folder, "*/events.jsonl");
  std::ranges::move(FindPaths(folder, "*.jsonl"), std::back_inserter(found));
  return found;
}

Selection Members() {
  const Selection arguments = {"path",     "question", "message?", "content?", "summary?",
                               "command~", "shellId",  "todos?",   "query?"};
  const Selection data = {"content",
                          "sessionId",
                          "context.cwd",
                          "cwd",
                          "context.branch",
                          "branch",
                          "source",
                          "delivery",
                          "isAutopilotContinuation",
                          "parentToolCallId",
                          "toolCallId",
                          "toolName",
                          "result.kind",
                          "result.feedback",
                          "result.content^User "};
  return Selection{"type", "id", "timestamp", "agentId"}.With("data", data.With("arguments", arguments));
}

Selection ResultMembers() { return {"data.success", "data.result.content~"}; }

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {
    .find = FindTranscripts,
    .identifying_members = IdentifyingMembers,
    .recognises = Recognises,
    .members = Members,
    .result_members = ResultMembers,
    .make_reader = NewReader,
};

}  // namespace remora::cli::editors::copilot_cli
