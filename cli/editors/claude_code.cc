// Claude Code. Its transcripts are ~/.claude/projects/<slug>/<conversation>.jsonl.
#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "cli/editors/support.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::editors::claude_code {
namespace {

// Settings.

SettingsLayout Layout(const Environment& environment, const Paths& /*planned*/) {
  const fs::path folder = SettingsFolder(environment, "CLAUDE_CONFIG_DIR", "~/.claude");
  // Creating a CLAUDE.md could stop it from reading an AGENTS.md. A file in rules/ has no such effect.
  const bool would_hide = !Exists(folder / "CLAUDE.md") &&
                          (Exists(folder / "AGENTS.md") || Exists(folder.parent_path() / "AGENTS.md"));
  return {.folder = folder,
          .server_file = SettingsFolder(environment, "CLAUDE_CONFIG_DIR", "~") / ".claude.json",
          .servers = {"mcpServers"},
          .hook_file = folder / "settings.json",
          .policy_file = folder / (would_hide ? "rules/remora.md" : "CLAUDE.md"),
          .skill_file = folder / "skills/remora/SKILL.md"};
}

// Hooks.

constexpr auto kEvents = std::to_array<HookEvent>({
    {"SessionStart", Moment::kStart},
    {"UserPromptSubmit", Moment::kPrompt},
    {"PreToolUse", Moment::kTool, "Edit|Write|MultiEdit|NotebookEdit"},
    {"Stop", Moment::kStop},
    {"PreCompact", Moment::kCompacting},
    {"SessionEnd", Moment::kEnd},
});

constexpr auto kFileTools = std::to_array<std::string_view>({"Edit", "MultiEdit", "Write", "NotebookEdit"});

// Launch.

// It keeps only one appended text, so the user's own is merged with ours.
absl::StatusOr<CommandLine> AppendToSystemPrompt(CommandLine command, std::string_view text,
                                                 const Environment& /*environment*/) {
  std::vector<std::string> own = TakeFlag(command, "--append-system-prompt");
  for (const std::string& file : TakeFlag(command, "--append-system-prompt-file")) {
    const absl::StatusOr<std::string> content = ReadTextFile(file);
    if (!content.ok()) return InvalidArgument("{}", Message(content.status()));
    own.emplace_back(utf8::Trim(*content));
  }
  command.insert(command.begin() + 1, {"--append-system-prompt", JoinParagraphs(std::move(own), text)});
  return command;
}

// Transcripts.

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

class ClaudeCodeReader final : public Reader {
 public:
  bool Read(Value line, Conversation& conversation) override {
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
    return true;
  }
};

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
  return {"type", "uuid", "timestamp", "sessionId", "cwd", "forkedFrom.messageUuid",
          "forkedFrom.sessionId", "origin.kind",
          "promptSource", "isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage",
          "summary", "aiTitle", "customTitle",
          "message.model", "message.content.type", "message.content.text", "message.content.name",
          "message.content.input.file_path", "message.content.input.notebook_path",
          "attachment.type", "attachment.commandMode", "attachment.isMeta", "attachment.origin.kind",
          "attachment.prompt.type", "attachment.prompt.text"};
  // clang-format on
}

}  // namespace

extern constexpr Editor kEditor = {
    .name = "claude-code",
    .title = "Claude Code",
    .program = "claude",
    .layout = Layout,
    .server = {.type = "stdio"},
    .locked_file = ".claude.json",
    .hooks = HookSupport{.events = kEvents, .file_tools = kFileTools, .run_by_other_editors = true},
    .transcripts = TranscriptSupport{.find = FindTranscripts,
                                     .identifying_members = IdentifyingMembers,
                                     .recognises = Recognises,
                                     .recognises_loosely = true,
                                     .members = Members,
                                     .make_reader = MakeReader<ClaudeCodeReader>,
                                     .path_hints = HintsFromPath},
    .append_to_system_prompt = AppendToSystemPrompt,
};

}  // namespace remora::cli::editors::claude_code
