// OpenCode's conversations: ~/.local/share/opencode/opencode.db. Version 1 has the tables session, message
// and part; version 2 has session_v2 and session_message, to which it copies the old sessions.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/editors/support.h"
#include "cli/transcripts/sqlite_file.h"
#include "common/status.h"

namespace remora::cli::editors::opencode {
namespace {

using capture::SqliteFile;

// Null unless `column` holds a JSON object or list.
Json Parsed(Value column) {
  Json parsed;
  const bool is_sound = client::ParseJson(column.text(), parsed, client::BrokenText::kReplace).ok();
  return is_sound && parsed.is_structured() ? parsed : Json();
}

// One message of either version, a part at a time.
class Message {
 public:
  Message(Value row, Value data, bool scripted, Conversation& conversation)
      : conversation_(conversation),
        time_(row["time_created"].time()),
        type_(row["type"].Or(data["role"]).text()),
        scripted_(scripted),
        is_summary_(data["summary"].is_true()),
        has_ended_(type_ == "user" || data["time"]["completed"].Or(data["error"]).exists()),
        is_streamed_(row["type"].exists()) {
    AppendBlock(text_, data["text"].text());
  }

  bool is_conversation() const { return IsOneOf(type_, {"user", "assistant"}); }
  bool is_known() const {
    return type_.ends_with("-switched") ||
           IsOneOf(type_, {"synthetic", "system", "skill", "shell", "compaction", "idle"});
  }

  void ReadPart(Value part) {
    is_streamed_ = is_streamed_ || part["type"].text() == "step-start";
    if (part["type"].text() == "tool") ReadTool(part);
    if (part["type"].text() == "text" && !part["synthetic"].is_true() && !part["ignored"].is_true())
      AppendBlock(text_, part["text"].text());
  }

  void Finish() {
    Add({.role = type_ == "user" ? Role::kUser : Role::kAssistant,
         .text = is_summary_ || (is_streamed_ && !has_ended_) ? "" : text_});
    for (const Work& work : work_)
      Complete(conversation_, work.call,
               {.time = work.time, .output = work.output, .exit_code = work.exit_code});
    for (const auto& [tool, arguments] : calls_) conversation_.Called(tool, Value(arguments));
    for (Utterance& said : users_words_) {
      said.mid_turn = true;
      Add(std::move(said));
    }
  }

 private:
  struct Work {
    Call call;
    std::optional<absl::Time> time;
    std::string output;
    std::optional<int> exit_code;
  };

  void ReadWork(std::string_view tool, Value part) {
    const Value state = part["state"];
    const Value input = state["input"];
    const bool has_ended = state["status"].text() == "completed";
    Work work{.time = has_ended ? state["time"]["end"].Or(part["time"]["completed"]).time() : std::nullopt};
    if (has_ended && !work.time) work.time = time_;
    if (IsOneOf(tool, {"edit", "multiedit", "write"})) {
      work.call.steps = {Edit(input["filePath"].Or(input["path"]).text())};
    } else if (IsOneOf(tool, {"patch", "apply_patch"})) {
      work.call.steps = EditsOfPatch(input["patchText"].text());
    } else if (tool == "todowrite" && input["todos"].is_list()) {
      work.call.steps = {ToDosOf(input["todos"])};
    } else if (IsOneOf(tool, {"bash", "shell"})) {
      // A command that was stopped, or left running, has no exit code.
      work.exit_code = ExitCodeOf(state["metadata"]["exit"].Or(state["structured"]["exit"]));
      if (!work.exit_code) return;
      work.call = {.command = std::string(input["command"].text()),
                   .folder = std::string(input["workdir"].text())};
      work.output = JoinedText(state["output"].Or(state["content"]));
    } else {
      return;
    }
    work_.push_back(std::move(work));
  }

  // A fork's copies get new ids but keep their times.
  void Add(Utterance said) {
    said.time = time_;
    said.id =
        fmt::format("opencode {:013} {}", absl::ToUnixMillis(time_.value_or(absl::UnixEpoch())), added_++);
    said.scripted = scripted_ && said.role == Role::kUser;
    conversation_.Add(std::move(said));
  }

  void ReadTool(Value part) {
    const std::string_view tool = part["tool"].Or(part["name"]).text();
    const Value state = part["state"];
    constexpr std::string_view kDeclined =
        "The user rejected permission to use this specific tool call with the following feedback: ";
    const Value input = state["input"];
    const std::string_view error = state["error"]["message"].Or(state["error"]).text();
    if (error.starts_with(kDeclined)) {
      // An MCP server's tool, whose name has the server's before it, could fail with the same sentence.
      users_words_.push_back({.text = std::string(error.substr(kDeclined.size())),
                              .pasted = tool.find('_') != std::string_view::npos && tool != "apply_patch"});
    } else if (state["error"]["type"].text() == "permission.rejected" &&
               !OpensWith(error, {"Permission denied", "The user "})) {
      users_words_.push_back({.text = std::string(error)});
    }
    if (state["status"].text() == "error") return;
    ReadWork(tool, part);
    if (tool.find('_') != std::string_view::npos)
      calls_.emplace_back(tool, Json{{"content", input["content"].Or(input["summary"]).text()}});
    if (tool != "question") return;
    const std::vector<Value> questions = input["questions"].items();
    const std::vector<Value> answers = state["metadata"]["answers"].items();
    for (size_t i = 0; i < std::min(questions.size(), answers.size()); ++i)
      users_words_.push_back(
          {.text = JoinedText(answers[i]), .question = std::string(questions[i]["question"].text())});
  }

  Conversation& conversation_;
  const std::optional<absl::Time> time_;
  const std::string type_;
  const bool scripted_;
  const bool is_summary_;  // Of a compaction.
  const bool has_ended_;
  bool is_streamed_;  // Its text then grows until it has ended.
  std::string text_;
  std::vector<std::pair<std::string, Json>> calls_;
  std::vector<Work> work_;
  std::vector<Utterance> users_words_;
  int added_ = 0;
};

// `opencode run` denies the agent its questions, as nobody is there to answer.
bool IsScripted(Value session) {
  const Json rules = Parsed(session["permission"]);
  return std::ranges::any_of(Value(rules).items(), [](Value rule) {
    return rule["permission"].text() == "question" && rule["action"].text() == "deny";
  });
}

class Database final : public capture::ConversationDatabase {
 public:
  Database(SqliteFile file, bool has_old, bool has_new)
      : file_(std::move(file)), has_old_(has_old), has_new_(has_new) {}

  absl::StatusOr<std::vector<Entry>> List(const std::string& id) override {
    std::vector<Entry> entries;
    const auto list = [&](std::string_view sessions, std::string_view messages, std::string_view condition) {
      return file_.ForEachRow(
          fmt::format(
              "SELECT id, time_updated || ' ' || (SELECT count(*) || ' ' || total(time_updated) FROM {} "
              "WHERE session_id = s.id) AS revision FROM {} s "
              "WHERE parent_id IS NULL AND ?1 IN ('', id) {} ORDER BY time_created",
              messages, sessions, condition),
          id, [&](Value row) {
            entries.push_back({std::string(row["id"].text()), std::string(row["revision"].text())});
            return absl::OkStatus();
          });
    };
    if (has_old_)
      RETURN_IF_ERROR(
          list("session", "message", has_new_ ? "AND id NOT IN (SELECT id FROM session_v2)" : ""));
    if (has_new_) RETURN_IF_ERROR(list("session_v2", "session_message", ""));
    return entries;
  }

  absl::StatusOr<std::vector<std::string>> Read(const std::string& id, Conversation& conversation,
                                                absl::FunctionRef<absl::Status()> after_message) override {
    damaged_.clear();
    bool is_found = false;
    for (const bool is_new : {true, false}) {
      if (is_found || !(is_new ? has_new_ : has_old_)) continue;
      RETURN_IF_ERROR(
          file_.ForEachRow(fmt::format("SELECT * FROM {} WHERE id = ?1", is_new ? "session_v2" : "session"),
                           id, [&](Value session) {
                             is_found = true;
                             return ReadSession(session, is_new, conversation, after_message);
                           }));
    }
    return damaged_;
  }

 private:
  absl::Status ReadSession(Value session, bool is_new, Conversation& conversation,
                           absl::FunctionRef<absl::Status()> after_message) {
    conversation.Describe(session["id"].text(), session["directory"].text());
    if (!session["title"].text().starts_with("New session - ")) conversation.Title(session["title"].text());
    conversation.ListsAll();
    const bool scripted = IsScripted(session);
    // An undo marks its first message, and the next prompt deletes them.
    const Json revert = Parsed(session["revert"]);
    bool is_undone = false;
    const char* const query = is_new
                                  ? "SELECT * FROM session_message WHERE session_id = ?1 ORDER BY seq"
                                  : "SELECT * FROM message WHERE session_id = ?1 ORDER BY time_created, id";
    return file_.ForEachRow(query, conversation.id(), [&](Value row) {
      is_undone = is_undone || row["id"].text() == Value(revert)["messageID"].text();
      if (is_undone) {
        conversation.Skipped(Skip::kUndone);
        return absl::OkStatus();
      }
      RETURN_IF_ERROR(ReadMessage(row, is_new, scripted, conversation));
      return after_message();
    });
  }

  absl::Status ReadMessage(Value row, bool is_new, bool scripted, Conversation& conversation) {
    const Json data = DataOf(row, conversation);
    if (data.is_null()) return absl::OkStatus();
    Message message(row, Value(data), scripted, conversation);
    if (!message.is_conversation()) {
      conversation.Skipped(message.is_known() ? Skip::kNotConversation : Skip::kUnknown);
      return absl::OkStatus();
    }
    for (const Value part : Value(data)["content"].items()) message.ReadPart(part);
    if (!is_new) {
      RETURN_IF_ERROR(file_.ForEachRow("SELECT id, data FROM part WHERE message_id = ?1 ORDER BY id",
                                       std::string(row["id"].text()), [&](Value part) {
                                         const Json fields = DataOf(part, conversation);
                                         message.ReadPart(Value(fields));
                                         return absl::OkStatus();
                                       }));
    }
    message.Finish();
    return absl::OkStatus();
  }

  Json DataOf(Value row, Conversation& conversation) {
    Json data = Parsed(row["data"]);
    if (data.is_null()) {
      damaged_.emplace_back(row["id"].text());
      conversation.Skipped(Skip::kBroken);
    }
    return data;
  }

  const SqliteFile file_;
  const bool has_old_;
  const bool has_new_;
  std::vector<std::string> damaged_;
};

absl::StatusOr<std::unique_ptr<capture::ConversationDatabase>> Open(const fs::path& path) {
  ASSIGN_OR_RETURN(SqliteFile file, SqliteFile::Open(path));
  std::set<std::string> tables;
  RETURN_IF_ERROR(file.ForEachRow("SELECT name FROM sqlite_master", "", [&](Value row) {
    tables.emplace(row["name"].text());
    return absl::OkStatus();
  }));
  const bool has_old = tables.contains("session") && tables.contains("message") && tables.contains("part");
  const bool has_new = tables.contains("session_v2") && tables.contains("session_message");
  if (!has_old && !has_new)
    return InvalidArgument("the format is unknown: the database has none of OpenCode's tables of sessions");
  return std::make_unique<Database>(std::move(file), has_old, has_new);
}

// Each release channel has its own.
Paths FindDatabases(const Environment& environment) {
  const fs::path folder = ConfiguredFolder(environment, "XDG_DATA_HOME", "~/.local/share") / "opencode";
  Paths found = FindPaths(folder, "opencode*.db");
  if (const auto named = environment.find("OPENCODE_DB"); named != environment.end()) {
    const fs::path file = folder / named->second;
    if (std::error_code error; fs::is_regular_file(file, error) && std::ranges::count(found, file) == 0)
      found.push_back(file);
  }
  return found;
}

}  // namespace

extern constexpr TranscriptSupport kTranscripts = {.find = FindDatabases, .open_database = Open};

}  // namespace remora::cli::editors::opencode
