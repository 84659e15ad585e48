// Claude Code's transcripts: ~/.claude/projects/<slug>/<conversation>.jsonl.
#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "cli/editors/support.h"
#include "cli/transcripts/rewinds.h"
#include "common/utf8.h"

namespace remora::cli::editors::claude_code {
namespace {

using capture::Rewinds;
using capture::Turn;

bool IsFromMachine(Value holder) {
  const std::string_view origin = holder["origin"]["kind"].Or(holder["origin"]).text();
  return holder["isMeta"].is_true() || holder["isCompactSummary"].is_true() ||
         holder["promptSource"].text() == "system" || !IsOneOf(origin, {"", "human"});
}

// What the user typed of one block of a prompt.
std::string TypedPart(std::string_view block) {
  std::string text = WithoutElements(
      block, {"system-reminder", "user-prompt-submit-hook", "ide_opened_file", "ide_selection"});
  if (OpensWith(text, {"<command-name>", "<command-message>", "<command-args>"})) {
    const std::string_view arguments = ElementText(text, "command-args").value_or("");
    if (arguments.empty()) return "";
    return fmt::format("{} {}", ElementText(text, "command-name").value_or(""), arguments);
  }
  const bool is_notice =
      OpensWith(text, {"Stop hook feedback:", "[Request interrupted", "<task-notification>",
                       "<teammate-message", "<local-command-stdout>", "<local-command-stderr>",
                       "<local-command-caveat>", "<bash-input>", "<bash-stdout>", "<bash-stderr>"});
  return is_notice ? "" : text;
}

Utterance UtteranceOf(Value line, Role role, Conversation& conversation) {
  // A fork renews the ids of the lines that it copies, and may note the old ones.
  return {.role = role,
          .time = conversation.TimeOf(line["timestamp"]),
          .id = std::string(line["forkedFrom"]["messageUuid"].Or(line["uuid"]).text()),
          .copied_from = std::string(line["forkedFrom"]["sessionId"].Or(line["forkedFrom"]).text())};
}

void ReadPrompt(Value line, Value content, Conversation& conversation) {
  const std::vector<std::string_view> blocks = TextBlocks(content);
  const auto is_result = [](Value block) { return block["type"].text() == "tool_result"; };
  if (blocks.empty() || std::ranges::any_of(content.items(), is_result)) {
    conversation.Skipped(Skip::kNotConversation);
    return;
  }
  if (IsFromMachine(line) || IsFromMachine(line["attachment"])) {
    conversation.Skipped(Skip::kInjected);
    return;
  }
  Utterance prompt = UtteranceOf(line, Role::kUser, conversation);
  for (const std::string_view block : blocks) AppendBlock(prompt.text, TypedPart(block));
  prompt.pasted = Unwrap(prompt.text, "pasted_content");
  conversation.Add(std::move(prompt), Skip::kInjected);
}

void ReadReply(Value line, Conversation& conversation) {
  const Value message = line["message"];
  if (message["model"].text() == "<synthetic>" || line["isApiErrorMessage"].is_true() ||
      line["isMeta"].is_true()) {
    conversation.Skipped(Skip::kInjected);
    return;
  }
  for (const Value block : message["content"].items()) {
    if (IsOneOf(block["name"].text(), {"Edit", "MultiEdit", "Write", "NotebookEdit"}))
      conversation.Edited(block["input"]["file_path"].Or(block["input"]["notebook_path"]).text());
  }
  Utterance reply = UtteranceOf(line, Role::kAssistant, conversation);
  reply.text = JoinedText(message["content"]);
  conversation.Add(std::move(reply));
  for (const Value block : message["content"].items())
    conversation.Called(block["name"].text(), block["input"]);
}

void ReadAttachment(Value line, Conversation& conversation) {
  const Value attachment = line["attachment"];
  if (attachment["type"].text() == "queued_command" &&
      IsOneOf(attachment["commandMode"].text(), {"", "prompt"})) {
    ReadPrompt(line, attachment["prompt"], conversation);
  } else {
    conversation.Skipped(Skip::kInjected);
  }
}

// What a line is to the conversation's tree.
Rewinds::Kind KindOf(Value line, bool made_turn) {
  using enum Rewinds::Kind;
  if (line["type"].text() != "user")
    return made_turn || line["type"].text() == "assistant" ? kMessage : kAside;
  const Value content = line["message"]["content"];
  const std::vector<std::string_view> blocks = TextBlocks(content);
  const auto is_result = [](Value block) { return block["type"].text() == "tool_result"; };
  if (std::ranges::any_of(content.items(), is_result)) return kMessage;
  if (IsFromMachine(line)) return kAside;
  const auto is_typed = [](std::string_view block) { return !utf8::Trim(TypedPart(block)).empty(); };
  const auto is_command = [](std::string_view block) {
    return OpensWith(block, {"<command-name>", "<command-message>"});
  };
  if (std::ranges::any_of(blocks, is_command)) return kCommand;
  // A prompt in an excluded folder makes no turn.
  return made_turn || std::ranges::any_of(blocks, is_typed) ? kPrompt : kAside;
}

class ClaudeCodeReader final : public Reader {
 public:
  explicit ClaudeCodeReader(bool from_start) : rewinds_(from_start) {}

  bool Read(Value line, Conversation& conversation) override {
    const std::vector<Turn>& turns = conversation.batch().turns;
    const size_t before = turns.size();
    ReadLine(line, conversation);
    // A line of progress may name a parent from long ago.
    if (line["isSidechain"].is_true() || line["type"].text() == "progress") return true;
    const bool made_turn = turns.size() > before;
    return rewinds_.Add(KindOf(line, made_turn), line["uuid"], line["parentUuid"],
                        made_turn ? turns.back().key : "", conversation);
  }

 private:
  static void ReadLine(Value line, Conversation& conversation) {
    conversation.Describe(line["sessionId"].text());
    conversation.MoveTo(line["cwd"].text());
    const std::string_view type = line["type"].text();
    if (line["isSidechain"].is_true()) {
      conversation.Skipped(Skip::kSubagent);
    } else if (type == "user") {
      ReadPrompt(line, line["message"]["content"], conversation);
    } else if (type == "assistant") {
      ReadReply(line, conversation);
    } else if (type == "attachment") {
      ReadAttachment(line, conversation);
    } else if (type == "summary") {
      conversation.Title(line["summary"].text(), 1);
    } else if (type == "ai-title") {
      conversation.Title(line["aiTitle"].text(), 2);
    } else if (type == "custom-title") {
      conversation.Title(line["customTitle"].text(), 3);
    } else {
      const bool known = IsOneOf(type, {"system", "queue-operation", "last-prompt", "progress", "mode",
                                        "pr-link", "file-history-snapshot", "permission-mode", "agent-name"});
      conversation.Skipped(known ? Skip::kNotConversation : Skip::kUnknown);
    }
  }

  Rewinds rewinds_;
};

std::unique_ptr<Reader> NewReader(const fs::path& /*transcript*/, bool from_start) {
  return std::make_unique<ClaudeCodeReader>(from_start);
}

Selection IdentifyingMembers() { return {"type", "message", "sessionId", "leafUuid"}; }

bool Recognises(Value line) {
  const std::string_view type = line["type"].text();
  if (IsOneOf(type, {"user", "assistant"}) && line["message"].is_object()) return true;
  return !type.empty() && (line["sessionId"].is_text() || line["leafUuid"].is_text());
}

PathHints HintsFromPath(const fs::path& transcript) {
  // A resumed conversation may open with lines that bear its predecessor's id. The file bears its own.
  const std::string name = BareName(transcript);
  const bool is_uuid = name.size() == 36 && MatchesGlob("*-*-*-*-*", name);
  return {.conversation = is_uuid ? name : ""};
}

Paths FindTranscripts(const Environment& environment) {
  return FindPaths(ConfiguredFolder(environment, "CLAUDE_CONFIG_DIR", "~/.claude"), "projects/*/*.jsonl");
}

Selection Members() {
  // clang-format off
  return {"type", "uuid", "parentUuid", "timestamp", "sessionId", "cwd", "forkedFrom.messageUuid",
          "forkedFrom.sessionId", "origin.kind",
          "promptSource", "isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage",
          "summary", "aiTitle", "customTitle",
          "message.model", "message.content.type", "message.content.text", "message.content.name",
          "message.content.input.file_path", "message.content.input.notebook_path",
          "message.content.input.content?", "message.content.input.summary?",
          "attachment.type", "attachment.commandMode", "attachment.isMeta", "attachment.origin.kind",
          "attachment.prompt.type", "attachment.prompt.text"};
  // clang-format on
}

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {
    .find = FindTranscripts,
    .identifying_members = IdentifyingMembers,
    .recognises = Recognises,
    .recognises_loosely = true,
    .members = Members,
    .make_reader = NewReader,
    .path_hints = HintsFromPath,
};

}  // namespace remora::cli::editors::claude_code
