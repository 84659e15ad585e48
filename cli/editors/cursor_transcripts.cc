// Cursor's transcripts:
// ~/.cursor/projects/<slug>/agent-transcripts/<conversation>/<conversation>.jsonl.
#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"
#include "common/hash.h"

namespace remora::cli::editors::cursor {
namespace {

std::string TypedText(Value content) {
  const std::string text = JoinedText(content);
  if (const std::optional<std::string_view> query = ElementText(text, "user_query"))
    return std::string(*query);
  return WithoutElements(text, {"system_reminder", "user_info", "attached_files", "rules", "timestamp"});
}

// Lines have neither ids nor times. So a message is "the third 'yes' of this conversation", which takes a
// reading from the top.
class CursorReader final : public Reader {
 public:
  explicit CursorReader(const fs::path& transcript)
      : name_(BareName(transcript)), subagent_(transcript.parent_path().filename() == "subagents") {}

  bool Read(Value line, Conversation& conversation) override {
    const std::string_view role = line["role"].text();
    if (subagent_ || !IsOneOf(role, {"user", "assistant"})) {
      conversation.Skipped(subagent_ ? Skip::kSubagent : Skip::kNotConversation);
      return true;
    }
    const Value content = line["message"]["content"];
    for (const Value block : content.items()) {
      if (IsOneOf(block["name"].text(), {"Write", "StrReplace", "Edit", "MultiEdit", "Delete"}))
        conversation.Edited(block["input"]["path"].Or(block["input"]["file_path"]).text());
    }
    Utterance message{.role = role == "user" ? Role::kUser : Role::kAssistant};
    message.text = message.role == Role::kUser ? TypedText(content) : JoinedText(content);
    message.id = fmt::format("{} {:016x}", name_, seen_[StableHash(message.text)]++);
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
  absl::flat_hash_map<uint64_t, uint64_t> seen_;  // How often each text has occurred.
};

Selection IdentifyingMembers() { return {"role", "message"}; }

bool Recognises(Value line) {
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
