#include "cli/editors/vscode_chats.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/editors/support.h"
#include "common/utf8.h"

namespace remora::cli::editors::vscode {
namespace {

// The kinds of line in a log.
constexpr double kWhole = 0;
constexpr double kSet = 1;
constexpr double kPush = 2;  // After cutting the list to `i` items, if that is given.
constexpr double kDelete = 3;

// Null if `path` leads nowhere. A last member that is missing is made.
Json* Find(Json& document, const std::vector<Value>& path) {
  constexpr size_t kDeepest = 4;  // Of what is read.
  if (path.empty() || path.size() > kDeepest) return nullptr;
  Json* place = &document;
  for (const Value& step : path) {
    const std::string key(step.text());
    if (place->is_object() && step.is_text() && (&step == &path.back() || place->contains(key))) {
      place = &(*place)[key];
    } else if (place->is_array() && !step.is_text() && step.number() >= 0 &&
               step.number() < static_cast<double>(place->size())) {
      place = &(*place)[static_cast<size_t>(step.number())];
    } else {
      return nullptr;
    }
  }
  return place;
}

std::string NameOfReference(Value part) {
  const Value target = part["inlineReference"];
  const Value name = part["name"].Or(target["name"]);
  if (name.exists()) return std::string(name.text());
  return fs::path(target["uri"].Or(target)["path"].text()).filename();
}

std::string AnswerOf(Value answer) {
  std::string text;
  for (const Value part :
       {answer, answer["selectedValue"], answer["selectedValues"], answer["freeformValue"]})
    AppendBlock(text, JoinedText(part));
  return text;
}

// One prompt and its response.
class Exchange {
 public:
  Exchange(Value request, ChatIds& ids, Conversation& conversation)
      : request_(request), ids_(ids), conversation_(conversation), time_(request["timestamp"].time()) {}

  void Read() {
    const bool is_typed = !request_["isSystemInitiated"].is_true() && !request_["confirmation"].exists() &&
                          !request_["requestHiddenFromTranscript"].is_true();
    const Value message = request_["message"];
    Utterance prompt{.text = std::string(message["text"].Or(message).text())};
    if (!is_typed) prompt.kept = "";
    Add(std::move(prompt));
    for (const Value part : request_["response"].items()) ReadPart(part);
    // The last part of a response that is pending, or that needs input, may still grow.
    const Value state = request_["modelState"]["value"];
    constexpr double kNeedsInput = 4;
    if (!state.exists() || (state.number() != 0 && state.number() != kNeedsInput)) EndReply();
  }

 private:
  void ReadPart(Value part) {
    const std::string_view kind = part["kind"].text();
    if (kind.empty() || kind == "markdownContent") {
      reply_ += part["content"].Or(part)["value"].text();
    } else if (kind == "inlineReference") {
      reply_ += fmt::format("`{}`", NameOfReference(part));
    } else if (IsOneOf(kind, {"textEditGroup", "notebookEditGroup"})) {
      conversation_.Did(Edit(part["uri"]["path"].text()), time_);
      // The fences around an edit hold no text.
      if (utf8::Trim(reply_).ends_with("```")) reply_.erase(reply_.rfind("```"));
      in_edit_ = true;
      return;
    } else if (kind == "toolInvocationSerialized") {
      EndReply();
      conversation_.Called(part["toolId"].text(), {}, request_["timestamp"]);
      ReadWork(part["toolSpecificData"]);
    } else if (kind == "questionCarousel" && !part["autoReply"].is_true()) {
      EndReply();
      ReadAnswers(part);
    }
    if (std::exchange(in_edit_, false) && utf8::Trim(part["value"].text()) == "```")
      reply_.erase(std::min(reply_.rfind("```"), reply_.size()));
  }

  void ReadWork(Value details) {
    if (details["todoList"].is_list()) conversation_.Did(ToDosOf(details["todoList"]), time_);
    // A command that was declined, or left running, has no exit code.
    const std::optional<int> code = ExitCodeOf(details["terminalCommandState"]["exitCode"]);
    if (!code) return;
    const Value line = details["commandLine"];
    Complete(conversation_,
             {.command = std::string(line["userEdited"].Or(line["original"]).text()),
              .folder = std::string(details["cwd"]["path"].text())},
             {.time = time_, .output = details["terminalCommandOutput"]["text"].text(), .exit_code = code});
  }

  void ReadAnswers(Value carousel) {
    for (const Value question : carousel["questions"].items()) {
      for (const Value answer : carousel["data"].items()) {
        if (answer["key"].text() != question["id"].text()) continue;
        const Value asked = question["message"]["value"].Or(question["message"]).Or(question["title"]);
        Add({.text = AnswerOf(answer["value"]), .question = std::string(asked.text())});
      }
    }
  }

  void EndReply() { Add({.role = Role::kAssistant, .text = std::exchange(reply_, {})}); }

  void Add(Utterance message) {
    message.time = time_;
    ids_.Give(message, conversation_.id());
    conversation_.Add(std::move(message));
  }

  const Value request_;
  ChatIds& ids_;
  Conversation& conversation_;
  const std::optional<absl::Time> time_;
  std::string reply_;
  bool in_edit_ = false;
};

}  // namespace

void ChatIds::Give(Utterance& message, const std::string& conversation) {
  if (utf8::Trim(message.text).empty()) return;
  if (message.role == Role::kAssistant) {
    message.id = fmt::format("{} {} reply {:04}", conversation, prompt_, ++replies_);
    message.is_known_by_id = true;
    return;
  }
  message.id = prompts_.Next(conversation, message.text);
  if (!message.question.empty()) return;
  prompt_ = message.id;
  replies_ = 0;
}

Chat::Chat() : document_(std::make_unique<Json>()) {}
Chat::~Chat() = default;

Selection Chat::Members() {
  const Selection part = {"kind",
                          "value",
                          "content.value",
                          "name",
                          "uri.path",
                          "toolId",
                          "toolSpecificData.commandLine.original?",
                          "toolSpecificData.commandLine.userEdited?",
                          "toolSpecificData.cwd.path",
                          "toolSpecificData.terminalCommandState.exitCode",
                          "toolSpecificData.terminalCommandOutput.text~",
                          "toolSpecificData.todoList.title?",
                          "toolSpecificData.todoList.status",
                          "autoReply",
                          "inlineReference.name",
                          "inlineReference.path",
                          "inlineReference.uri.path",
                          "questions.id",
                          "questions.title",
                          "questions.message.value",
                          "data.*.selectedValue",
                          "data.*.selectedValues",
                          "data.*.freeformValue"};
  const Selection request = Selection{"timestamp",
                                      "message.text",
                                      "modelState.value",
                                      "isSystemInitiated",
                                      "confirmation",
                                      "isHidden",
                                      "hiddenFromTranscript",
                                      "requestHiddenFromTranscript",
                                      "shouldBeRemovedOnSend.afterUndoStop"}
                                .With("response", part);
  const Selection chat = Selection{"sessionId", "creationDate", "customTitle"}.With("requests", request);
  // A change may bring any piece of a chat.
  const Selection piece = Selection{"text", "afterUndoStop"}.With("", chat).With("", request).With("", part);
  return Selection{"kind", "k", "i"}.With("", chat).With("v", piece);
}

bool Chat::Takes(Value record) { return record["requests"].is_list() || record["kind"].exists(); }

void Chat::Apply(Value record, Conversation& conversation) {
  const double kind = record["kind"].number();
  if (kind == kWhole) {
    *document_ = (record["kind"].exists() ? record["v"] : record).Copy();
    return;
  }
  const bool is_known = kind == kSet || kind == kPush || kind == kDelete;
  conversation.Skipped(is_known ? Skip::kNotConversation : Skip::kUnknown);
  const std::vector<Value> path = record["k"].items();
  const bool is_read = !path.empty() && IsOneOf(path.front().text(), {"requests", "customTitle"});
  Json* const place = is_known && is_read ? Find(*document_, path) : nullptr;
  if (place == nullptr) return;
  if (kind != kPush) {
    *place = kind == kSet ? record["v"].Copy() : Json();
    return;
  }
  if (!place->is_array()) *place = Json::array();
  const double kept = record["i"].number();
  if (record["i"].exists() && kept >= 0 && kept < static_cast<double>(place->size()))
    place->erase(place->begin() + static_cast<ptrdiff_t>(kept), place->end());
  for (const Value item : record["v"].items()) place->push_back(item.Copy());
}

void Chat::AddTurns(const std::string& name, Conversation& conversation) const {
  const Value chat(*document_);
  if (!chat["requests"].is_list()) return;
  conversation.Describe(chat["sessionId"].text());
  conversation.Describe(name);
  conversation.Title(chat["customTitle"].text());
  conversation.ListsAll();
  ChatIds ids;
  for (const Value request : chat["requests"].items()) {
    // An undo marks its requests, and the next prompt deletes them.
    const Value mark = request["shouldBeRemovedOnSend"];
    if (mark.exists() && !mark["afterUndoStop"].exists()) {
      conversation.Skipped(Skip::kUndone);
    } else if (request["isHidden"].is_true() || request["hiddenFromTranscript"].is_true()) {
      conversation.Skipped(Skip::kInjected);
    } else if (!request["message"]["text"].is_text() && !request["message"].is_text()) {
      conversation.Skipped(Skip::kUnknown);
    } else {
      Exchange(request, ids, conversation).Read();
    }
  }
}

}  // namespace remora::cli::editors::vscode
