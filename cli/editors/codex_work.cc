#include "cli/editors/codex_work.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"
#include "client/project/percent_encoding.h"
#include "common/hash.h"
#include "common/shell/command_line.h"

namespace remora::cli::editors::codex {
namespace {

Json ParsedText(std::string_view text) {
  Json parsed;
  return client::ParseJson(text, parsed, client::BrokenText::kReplace).ok() ? parsed : Json();
}

// `command` is a line, or a program and its arguments, such as a shell and its script.
std::string CommandLineOf(Value command) {
  if (command.is_text()) return std::string(command.text());
  const std::vector<Value> words = command.items();
  if (words.size() == 3 && shell::ProgramName(words[0].text()).ends_with("sh") &&
      IsOneOf(words[1].text(), {"-c", "-lc"})) {
    return std::string(words[2].text());
  }
  std::string line;
  for (const Value word : words) {
    const std::string text(word.text());
    const bool is_plain = !text.empty() && text.find_first_of(" \t\n'\"\\$&|;<>()*?#`") == std::string::npos;
    line += line.empty() ? "" : " ";
    line += is_plain ? text : fmt::format("'{}'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}));
  }
  return line;
}

// Older models apply patches through the shell.
Call ShellCall(std::string_view id, Value command, Value folder) {
  Call call{.id = std::string(id),
            .command = CommandLineOf(command),
            .folder = folder.text().starts_with("file:") ? client::PathOfUri(folder.text())
                                                         : std::string(folder.text())};
  if (call.command.substr(0, call.command.find('\n')).find("apply_patch") != std::string::npos)
    call.steps = EditsOfPatch(call.command);
  if (!call.steps.empty()) call.command.clear();
  return call;
}

// A call's event may follow its result, so the bookmark has hashes of the latest calls that had one.
void NoteAnswered(std::string_view id, Conversation& conversation) {
  constexpr size_t kMostBytes = size_t{8} * 17;
  std::string& answered = conversation.state()["answered"];
  if (!id.empty()) answered = (HexHash(id) + " " + answered).substr(0, kMostBytes);
}

bool WasAnswered(std::string_view id, Conversation& conversation) {
  return conversation.state()["answered"].find(HexHash(id)) != std::string::npos;
}

// What follows `label` at the start of a line of `heading`.
std::string_view FieldOf(std::string_view heading, std::string_view label) {
  for (size_t at = 0; at < heading.size();) {
    const size_t end = std::min(heading.find('\n', at), heading.size());
    if (const std::string_view line = heading.substr(at, end - at); line.starts_with(label))
      return line.substr(label.size());
    at = end + 1;
  }
  return "";
}

bool IsRefusal(std::string_view text) {
  return OpensWith(text, {"aborted", "exec command rejected", "patch rejected", "rejected by user",
                          "apply_patch verification failed", "unsupported ", "failed to parse function",
                          "exec_command failed", "write_stdin failed", "execution error", "approval policy",
                          "Command blocked by", "Tool call blocked by", "command timed out"}) ||
         text.substr(0, text.find('\n')).find("aborted by user") != std::string_view::npos;
}

// It is JSON in the oldest files, and later a few lines about the process, "Output:", and the output.
void ReadOutput(Value item, std::optional<absl::Time> time, Conversation& conversation) {
  std::optional<Call> call = TakeCall(conversation, item["call_id"].text(), time);
  if (!call) return;
  const std::string text = JoinedText(item["output"]["content"].Or(item["output"]));
  const Json wrapped = text.starts_with('{') ? ParsedText(text) : Json();
  Ending ending{.time = time, .output = text};
  if (Value(wrapped)["output"].is_text()) {
    ending.output = Value(wrapped)["output"].text();
    ending.exit_code = ExitCodeOf(Value(wrapped)["metadata"]["exit_code"]);
  } else if (OpensWith(text, {"Exit code: ", "Chunk ID: ", "Wall time: ", "Process "})) {
    constexpr std::string_view kOutput = "\nOutput:";
    const size_t end = text.find(kOutput);
    const std::string_view heading = ending.output.substr(0, end);
    const size_t first_line = std::min(text.find('\n'), text.size());
    ending.output.remove_prefix(end < text.size() ? std::min(end + kOutput.size(), text.size()) : first_line);
    ending.exit_code = ExitCodeAt(FieldOf(heading, "Exit code: "));
    if (!ending.exit_code) ending.exit_code = ExitCodeAt(FieldOf(heading, "Process exited with code "));
    if (const std::string_view process = FieldOf(heading, "Process running with session ID ");
        !process.empty() && !ending.exit_code) {
      KeepRunning(conversation, *std::move(call), process, ending.output);
      return;
    }
  }
  NoteAnswered(call->id, conversation);
  const bool is_failed_patch = call->command.empty() && ending.exit_code.value_or(0) != 0;
  if (is_failed_patch || (!ending.exit_code && IsRefusal(text))) {
    Abandon(conversation, *call);
  } else {
    Complete(conversation, *call, ending);
  }
}

// In code mode a plan is nowhere but in the script, as a literal of JavaScript.
void ReadPlanInScript(std::string_view script, std::optional<absl::Time> time, Conversation& conversation) {
  static const LazyRE2 member = {
      R"re(\b(step|status)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`))re"};
  std::string_view call = AfterLast("tools.update_plan(", script);
  call = call.substr(0, call.find("tools."));
  re2::StringPiece rest(call.data(), call.size());
  Json plan = Json::array();
  for (std::string name, literal; RE2::FindAndConsume(&rest, *member, &name, &literal);) {
    if (plan.empty() || plan.back().contains(name)) plan.push_back(Json::object());
    const Json text = ParsedText(literal);
    plan.back()[name] =
        text.is_string() ? text
                         : Json(absl::StrReplaceAll(literal.substr(1, literal.size() - 2), {{"\\'", "'"}}));
  }
  if (!plan.empty()) conversation.Did(ToDosOf(Value(plan)), time);
}

void ReadFunctionCall(Value item, std::optional<absl::Time> time, Conversation& conversation) {
  const std::string_view tool = item["name"].text();
  if (item["namespace"].text().starts_with("mcp") ||
      !IsOneOf(tool, {"shell", "shell_command", "exec_command", "container.exec", "write_stdin",
                      "apply_patch", "update_plan"})) {
    return;
  }
  const std::string_view id = item["call_id"].text();
  const Json parsed = ParsedText(item["arguments"].text());
  const Value arguments(parsed);
  if (tool == "update_plan") {
    if (arguments["plan"].is_list()) conversation.Did(ToDosOf(arguments["plan"]), time);
  } else if (tool == "write_stdin") {
    AwaitMore(conversation, fmt::format("{}", arguments["session_id"].number()), id);
  } else if (tool == "apply_patch") {
    Await(conversation,
          {.id = std::string(id), .steps = EditsOfPatch(item["input"].Or(arguments["input"]).text())});
  } else {
    Await(conversation, ShellCall(id, arguments["cmd"].Or(arguments["command"]), arguments["workdir"]));
  }
}

}  // namespace

Selection WorkMembers() {
  const Selection event = {"id",         "call_id",        "status",
                           "success",    "source",         "cwd",
                           "command~",   "exit_code",      "aggregated_output~",
                           "changes.*",  "plan.step",      "plan.status",
                           "items.text", "items.completed"};
  const Selection item = {"action.command~", "action.working_directory"};
  return Selection().With("payload", event.With("", item).With("item", event));
}

Selection ResultMembers() { return {"payload.output~", "payload.output.text~", "payload.output.content~"}; }

void ReadWorkEvent(Value event, std::optional<absl::Time> time, Conversation& conversation) {
  const std::string_view type = event["type"].text();
  if (type == "plan_update" || type == "TodoList")
    conversation.Did(ToDosOf(event["plan"].Or(event["items"])), time);
  const bool is_command = IsOneOf(type, {"CommandExecution", "exec_command_end"});
  const std::string_view id = event["call_id"].Or(event["id"]).text();
  if ((!is_command && !IsOneOf(type, {"FileChange", "patch_apply_end"})) || WasAnswered(id, conversation) ||
      IsOneOf(event["source"].text(), {"user_shell", "unified_exec_interaction"})) {
    return;
  }
  const std::optional<Call> awaited = id.empty() ? std::nullopt : TakeCall(conversation, id, time);
  if (awaited) Abandon(conversation, *awaited);  // The event says it all.
  const std::string_view status = event["status"].text();
  if (status == "declined") return;
  if (is_command) {
    const Call call =
        event["command"].exists() ? ShellCall(id, event["command"], event["cwd"]) : awaited.value_or(Call());
    const std::optional<int> code = ExitCodeOf(event["exit_code"]);
    if (code && (*code == 0 || !call.command.empty()))
      Complete(conversation, call,
               {.time = time, .output = event["aggregated_output"].text(), .exit_code = code});
  } else if (!event["success"].is_false() && status != "failed") {
    for (const Value change : event["changes"].items()) conversation.Did(Edit(change["key"].text()), time);
  }
}

void ReadWorkItem(Value item, std::optional<absl::Time> time, Conversation& conversation) {
  const std::string_view type = item["type"].text();
  if (type.ends_with("_call_output")) {
    ReadOutput(item, time, conversation);
  } else if (type == "local_shell_call") {
    Await(conversation,
          ShellCall(item["call_id"].text(), item["action"]["command"], item["action"]["working_directory"]));
  } else if (item["name"].text() == "exec") {
    ReadPlanInScript(item["input"].text(), time, conversation);
  } else {
    ReadFunctionCall(item, time, conversation);
  }
}

}  // namespace remora::cli::editors::codex
