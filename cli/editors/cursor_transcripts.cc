// Cursor's transcripts:
// ~/.cursor/projects/<slug>/agent-transcripts/<conversation>/<conversation>.jsonl.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "cli/editors/support.h"
#include "cli/transcripts/message_ids.h"
#include "common/hash.h"

namespace remora::cli::editors::cursor {
namespace {

std::string TypedText(Value content) {
  const std::string text = JoinedText(content);
  if (const std::optional<std::string_view> query = ElementText(text, "user_query"))
    return std::string(*query);
  return WithoutElements(text, {"system_reminder", "user_info", "attached_files", "rules", "timestamp"});
}

// "Tuesday, Mar 3, 2026, 2:05 PM (UTC+5:30)", in the <timestamp> before the user's words.
std::optional<absl::Time> TimeOfPrompt(std::string_view prompt) {
  const std::string_view stamp =
      ElementText(prompt.substr(0, prompt.find("<user_query>")), "timestamp").value_or("");
  const size_t zone = stamp.rfind(" (UTC");
  absl::Time time;
  if (zone == std::string_view::npos || !stamp.ends_with(')') ||
      !absl::ParseTime("%A, %b %d, %Y, %I:%M %p", std::string(stamp.substr(0, zone)), &time, nullptr)) {
    return std::nullopt;
  }
  const std::string offset(stamp.substr(zone + 5, stamp.size() - zone - 6));
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(offset.substr(offset.empty() ? 0 : 1), ':');
  const absl::Duration ahead =
      absl::Hours(AsNumber(parts.first) % 24) + absl::Minutes(AsNumber(parts.second) % 60);
  return offset.starts_with('-') ? time + ahead : time - ahead;
}

// Cursor writes this where the model's reasoning was, on a line of its own.
std::string WithoutReasoning(const std::string& reply) {
  std::vector<std::string> lines = absl::StrSplit(reply, '\n');
  std::erase(lines, "[REDACTED]");
  return absl::StrJoin(lines, "\n");
}

class CursorReader final : public Reader {
 public:
  explicit CursorReader(const fs::path& transcript)
      : name_(BareName(transcript)), subagent_(transcript.parent_path().filename() == "subagents") {}

  bool Read(Value line, Conversation& conversation) override {
    const std::string_view role = line["role"].text();
    if (subagent_ || !IsOneOf(role, {"user", "assistant"})) {
      const bool known = !role.empty() || OpensWith(line["type"].text(), {"turn_", "error", "metadata"});
      const Skip reason = known ? Skip::kNotConversation : Skip::kUnknown;
      conversation.Skipped(subagent_ ? Skip::kSubagent : reason);
      return true;
    }
    const Value content = line["message"]["content"];
    for (const Value block : content.items()) {
      if (IsOneOf(block["name"].text(), {"Write", "StrReplace", "Edit", "MultiEdit", "Delete"}))
        conversation.Did(Edit(block["input"]["path"].Or(block["input"]["file_path"]).text()), std::nullopt);
    }
    Utterance message{.role = role == "user" ? Role::kUser : Role::kAssistant};
    message.text = message.role == Role::kUser ? TypedText(content) : JoinedText(content);
    message.id = ids_.Next(name_, message.text);
    message.former_id = fmt::format("{} {:016x}", name_, seen_[StableHash(message.text)]++);
    if (message.role == Role::kUser) {
      message.time = TimeOfPrompt(JoinedText(content));
    } else {
      message.kept = WithoutReasoning(message.text);
    }
    conversation.Add(std::move(message));
    for (const Value block : content.items()) {
      const Value input = block["input"];
      conversation.Called(
          fmt::format("{} {}", input["server"].text(), input["toolName"].Or(block["name"]).text()),
          input["arguments"].Or(input));
    }
    return true;
  }

  bool CanResume() const override { return false; }

 private:
  std::string name_;
  bool subagent_;
  capture::MessageIds ids_;
  absl::flat_hash_map<uint64_t, uint64_t> seen_;  // How often each text has occurred.
};

Selection IdentifyingMembers() { return {"role", "message"}; }

bool Recognises(Value line, const fs::path& /*file*/) {
  return IsOneOf(line["role"].text(), {"user", "assistant"}) && line["message"].is_object();
}

PathHints HintsFromPath(const fs::path& transcript) {
  for (fs::path folder = transcript.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (folder.filename() != "agent-transcripts") continue;
    const std::string slug = folder.parent_path().filename();
    return {.folder = FolderOfSlug(slug), .slug = slug};
  }
  return {};
}

Paths FindTranscripts(const Environment& environment) {
  return FindPaths(ExpandHome("~/.cursor/projects", environment), "*/agent-transcripts/**/*.jsonl");
}

Selection Members() {
  return {"role",
          "type",
          "message.content.type",
          "message.content.text",
          "message.content.name",
          "message.content.input.path",
          "message.content.input.file_path",
          "message.content.input.server",
          "message.content.input.toolName",
          "message.content.input.content?",
          "message.content.input.summary?",
          "message.content.input.arguments.content?",
          "message.content.input.arguments.summary?"};
}

std::unique_ptr<Reader> MakeCursorReader(const fs::path& transcript, bool /*from_start*/) {
  return std::make_unique<CursorReader>(transcript);
}

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {
    .find = FindTranscripts,
    .identifying_members = IdentifyingMembers,
    .recognises = Recognises,
    .recognises_loosely = true,
    .members = Members,
    .make_reader = MakeCursorReader,
    .path_hints = HintsFromPath,
};

}  // namespace remora::cli::editors::cursor
