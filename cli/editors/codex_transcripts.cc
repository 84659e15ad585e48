// Codex's transcripts: ~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<conversation>.jsonl, perhaps
// compressed.
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"
#include "common/hash.h"
#include "common/utf8.h"

namespace remora::cli::editors::codex {
namespace {

bool IsInjected(std::string_view block) {
  return OpensWith(block,
                   {"# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<skill>",
                    "<user_shell_command>", "<turn_aborted>", "<subagent_notification>", "<hook_prompt",
                    "<recommended_plugins>", "<goal_context>", "<codex_internal_context"});
}

std::string_view AfterIdeContext(std::string_view block) {
  constexpr std::string_view kHeading = "## My request for Codex:";
  size_t at = block.find(kHeading);
  while (at != std::string_view::npos && at > 0 && block[at - 1] != '\n') at = block.find(kHeading, at + 1);
  return at == std::string_view::npos ? block : block.substr(at + kHeading.size());
}

void ReadPatch(std::string_view patch, Conversation& conversation) {
  for (const std::string_view heading : {"\n*** Add File: ", "\n*** Update File: ", "\n*** Delete File: "}) {
    for (size_t at = 0; (at = patch.find(heading, at)) != std::string_view::npos;) {
      at += heading.size();
      conversation.Edited(utf8::Trim(patch.substr(at, patch.find('\n', at) - at)));
    }
  }
}

void ReadChanges(Value holder, Conversation& conversation) {
  if (holder["success"].is_false() || IsOneOf(holder["status"].text(), {"failed", "declined"})) return;
  for (const Value change : holder["changes"].items()) conversation.Edited(change["key"].text());
}

// Every message is written twice: as an event, and as the model saw it, among text that Codex injected. The
// second kind is read only if a file has none of the first.
class CodexReader final : public Reader {
 public:
  enum class Source : uint8_t { kEventMessages, kModelMessages };

  CodexReader(Source source, bool from_start)
      : source_(source), from_start_(from_start), saw_message_event_(!from_start) {}

  bool Read(Value line, Conversation& conversation) override {
    // The oldest files have no wrapper.
    const bool wrapped = line["payload"].is_object();
    const Value payload = wrapped ? line["payload"] : line;
    const std::string_view type = line["type"].text();
    time_ = line["timestamp"];
    if (payload["turn_id"].is_text()) NoteExchange(payload["turn_id"].text(), conversation);

    if (!conversation.state()["subagent"].empty()) {
      conversation.Skipped(Skip::kSubagent);
    } else if (type == "session_meta" || (type.empty() && line["id"].is_text())) {
      ReadHeader(payload, conversation);
    } else if (type == "event_msg" && payload["type"].text() == "thread_rolled_back") {
      if (!from_start_) return false;
      RollBack(payload["num_turns"].number(), conversation);
    } else if (type == "event_msg") {
      ReadEvent(payload, conversation);
    } else if (type == "response_item" || (!wrapped && type == "message")) {
      ReadModelItem(payload, conversation);
    } else {
      conversation.MoveTo(payload["cwd"].text());
      const bool known = IsOneOf(type, {"turn_context", "compacted", "world_state", "token_usage_record"}) ||
                         type.starts_with("inter_agent_communication");
      conversation.Skipped(known ? Skip::kNotConversation : Skip::kUnknown);
    }
    return true;
  }

  bool CanResume() const override { return saw_message_event_; }

  std::unique_ptr<Reader> SecondAttempt() const override {
    if (source_ != Source::kEventMessages || saw_message_event_ || !saw_model_message_) return nullptr;
    return std::make_unique<CodexReader>(Source::kModelMessages, true);
  }

 private:
  struct Added {
    std::string key;
    Role role;
  };

  static void NoteExchange(std::string_view id, Conversation& conversation) {
    conversation.state()["exchange"] = IsUniqueId(id) ? std::to_string(StableHash(id)) : "";
  }

  void ReadHeader(Value header, Conversation& conversation) {
    if (conversation.id().empty() && header["source"]["subagent"].exists())
      conversation.state()["subagent"] = "1";
    conversation.Describe(header["id"].text(), header["cwd"].text(), header["git"]["repository_url"].text());
    // A fork repeats its ancestors' headers, so this ends as the first of the family.
    conversation.state()["family"] =
        std::to_string(StableHash(header["forked_from_id"].Or(header["id"]).text()));
    started_ = conversation.TimeOf(header["timestamp"]);
  }

  void ReadEvent(Value event, Conversation& conversation) {
    const Value item = event["item"];
    const bool paginated = event["type"].text() == "item_completed";
    const std::string_view type = (paginated ? item : event)["type"].text();
    const bool is_prompt = IsOneOf(type, {"UserMessage", "user_message"});
    if (is_prompt || IsOneOf(type, {"AgentMessage", "agent_message"})) {
      saw_message_event_ = true;
      Add(is_prompt ? Role::kUser : Role::kAssistant, paginated ? item["content"] : event["message"],
          conversation);
      return;
    }
    if (IsOneOf(type, {"FileChange", "patch_apply_end"})) ReadChanges(paginated ? item : event, conversation);
    if (const Value call = paginated ? item : event["invocation"];
        IsOneOf(type, {"McpToolCall", "mcp_tool_call_end"}))
      conversation.Called(fmt::format("{} {}", call["server"].text(), call["tool"].text()), call["arguments"],
                          time_);
    conversation.Skipped(Skip::kNotConversation);
  }

  void ReadModelItem(Value item, Conversation& conversation) {
    if (item["name"].text() == "apply_patch") ReadPatch(item["input"].text(), conversation);
    if (item["type"].text() == "function_call")
      conversation.Called(fmt::format("{} {}", item["namespace"].text(), item["name"].text()), {}, time_);
    const std::string_view role = item["role"].text();
    const bool is_message = item["type"].text() == "message" && IsOneOf(role, {"user", "assistant"});
    saw_model_message_ = saw_model_message_ || is_message;
    if (!is_message || source_ == Source::kEventMessages) {
      conversation.Skipped(Skip::kNotConversation);
    } else {
      Add(role == "user" ? Role::kUser : Role::kAssistant, item["content"], conversation);
    }
  }

  void Add(Role role, Value content, Conversation& conversation) {
    Utterance message{.role = role, .time = time_.exists() ? conversation.TimeOf(time_) : started_};
    Fields& state = conversation.state();
    if (role == Role::kUser) {
      const std::vector<std::string_view> blocks = TextBlocks(content);
      for (const std::string_view block : blocks) {
        conversation.Describe("", IsInjected(block) ? ElementText(block, "cwd").value_or("") : "");
        if (!IsInjected(block)) AppendBlock(message.text, AfterIdeContext(block));
      }
      if (!blocks.empty() && std::ranges::all_of(blocks, IsInjected)) {
        conversation.Skipped(Skip::kInjected);
        return;
      }
      state["prompts"] = std::to_string(AsNumber(state["prompts"]) + 1);
    } else {
      message.text = JoinedText(content);
    }
    // Neither the time nor the item's id: a fork renews the one, and only some forms of a message have the
    // other.
    message.anchor = state["exchange"];
    if (message.anchor.empty() && !state["family"].empty())
      message.anchor = fmt::format("{} {}", state["family"], state["prompts"]);
    added_.push_back({.key = conversation.Add(std::move(message)), .role = role});
  }

  void RollBack(double prompts, Conversation& conversation) {
    for (; prompts >= 1 && !added_.empty(); added_.pop_back()) {
      conversation.Retract(added_.back().key);
      if (added_.back().role == Role::kUser) --prompts;
    }
  }

  Source source_;
  bool from_start_;
  bool saw_message_event_;
  bool saw_model_message_ = false;
  Value time_;  // Of the line being read.
  std::optional<absl::Time> started_;
  std::vector<Added> added_;
};

Selection IdentifyingMembers() { return {"type", "payload", "record_type", "role"}; }

bool Recognises(Value line) {
  const std::string_view type = line["type"].text();
  if (IsOneOf(type, {"session_meta", "turn_context", "response_item", "event_msg"}))
    return line["payload"].is_object();
  return line["record_type"].text() == "state" || (type == "message" && line["role"].is_text());
}

Paths FindTranscripts(const Environment& environment) {
  Paths found = FindPaths(ConfiguredFolder(environment, "CODEX_HOME", "~/.codex"), "*sessions/**/rollout-*");
  std::erase_if(found, [](const fs::path& path) {
    return !path.native().ends_with(".jsonl") && !path.native().ends_with(".jsonl.zst");
  });
  return found;
}

Selection Members() {
  // clang-format off
  return {"type", "timestamp", "id", "git.repository_url", "role", "content.type", "content.text",
          "payload.type", "payload.id", "payload.timestamp", "payload.cwd", "payload.forked_from_id",
          "payload.git.repository_url", "payload.source.subagent", "payload.turn_id",
          "payload.num_turns", "payload.message", "payload.role", "payload.content.type",
          "payload.content.text", "payload.name", "payload.input", "payload.success",
          "payload.changes.*", "payload.item.type", "payload.item.status", "payload.item.changes.*",
          "payload.item.content.type", "payload.item.content.text", "payload.namespace",
          "payload.item.server", "payload.item.tool", "payload.item.arguments.content?",
          "payload.item.arguments.summary?", "payload.invocation.server", "payload.invocation.tool",
          "payload.invocation.arguments.content?", "payload.invocation.arguments.summary?"};
  // clang-format on
}

std::unique_ptr<Reader> MakeEventReader(const fs::path& /*transcript*/, bool from_start) {
  return std::make_unique<CodexReader>(CodexReader::Source::kEventMessages, from_start);
}

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {
    .find = FindTranscripts,
    .identifying_members = IdentifyingMembers,
    .recognises = Recognises,
    .members = Members,
    .make_reader = MakeEventReader,
};

}  // namespace remora::cli::editors::codex
