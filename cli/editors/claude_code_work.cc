#include "cli/editors/claude_code_work.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/editors/support.h"

namespace remora::cli::editors::claude_code {
namespace {

constexpr std::string_view kExitCode = "Exit code ";

std::string TaskIdOf(Value id) {
  return id.is_number() ? fmt::format("{}", id.number()) : std::string(id.text());
}

// Older versions put no exit code before a command's output, so the editor's own errors are told by their
// words.
bool IsEditorsError(Value line, std::string_view text) {
  if (text.starts_with(kExitCode)) return text.find("[Request interrupted") != std::string_view::npos;
  const std::string_view first = text.substr(0, text.find('\n'));
  const auto says = [&](std::string_view words) { return first.find(words) != std::string_view::npos; };
  return line["toolDenialKind"].exists() || line["toolCallEnded"].exists() ||
         OpensWith(text, {"The user doesn't want", "<tool_use_error>", "[Request interrupted", "[Tool ",
                          "Interrupted by user", "Permission to use", "Permission for this",
                          "Claude requested permissions", "PreToolUse:", "Hook PreToolUse",
                          "Command timed out", "Command was aborted", "Tool permission"}) ||
         says("requires approval") || says("require approval") || says("was blocked") ||
         says("blocked by hook");
}

void ReadCommandResult(Value line, Value result, const Call& call, Ending ending,
                       Conversation& conversation) {
  const Value details = line["toolUseResult"];
  const bool is_error = result["is_error"].is_true();
  if (details["interrupted"].is_true() || details["backgroundTaskId"].exists() ||
      OpensWith(ending.output, {"Command running in background", "Command was manually backgrounded",
                                "Command did not complete within"}) ||
      (is_error && IsEditorsError(line, ending.output))) {
    return;
  }
  ending.exit_code = is_error ? 1 : 0;
  if (is_error && ending.output.starts_with(kExitCode)) {
    ending.exit_code = ExitCodeAt(ending.output.substr(kExitCode.size())).value_or(1);
    ending.output.remove_prefix(std::min(ending.output.find('\n'), ending.output.size()));
  }
  // Of a long output, the model is shown only the start.
  if (ending.output.starts_with("<persisted-output>") && details["stdout"].is_text())
    ending.output = details["stdout"].text();
  Complete(conversation, call, ending);
}

// A new task learns its number from its result: "Task #3 created successfully".
void NumberTask(Value line, std::string_view output, Step& step) {
  constexpr std::string_view kLead = "Task #";
  std::string id = TaskIdOf(line["toolUseResult"]["task"]["id"]);
  if (id.empty() && output.starts_with(kLead))
    id = output.substr(kLead.size(), output.find(' ', kLead.size()) - kLead.size());
  step = ToDo(id, step.text);
}

}  // namespace

Selection CallMembers() {
  return {"message.content.id",
          "message.content.input.command~",
          "message.content.input.run_in_background",
          "message.content.input.todos.content?",
          "message.content.input.todos.status",
          "message.content.input.taskId",
          "message.content.input.subject?",
          "message.content.input.status?"};
}

Selection ResultMembers() {
  return {"message.content.tool_use_id",
          "message.content.content~",
          "message.content.content.text~",
          "toolDenialKind",
          "toolCallEnded",
          "toolUseResult.interrupted",
          "toolUseResult.backgroundTaskId",
          "toolUseResult.stdout~",
          "toolUseResult.success",
          "toolUseResult.task.id"};
}

void ReadCall(Value block, std::string_view file, Conversation& conversation) {
  const std::string_view tool = block["name"].text();
  const Value input = block["input"];
  const std::string_view subject = input["subject"].text();
  Call call{.id = std::string(block["id"].text())};
  if (!file.empty()) {
    call.steps = {Edit(file)};
  } else if (tool == "Bash" && !input["run_in_background"].is_true()) {
    call.command = input["command"].text();
  } else if (tool == "TodoWrite" && input["todos"].is_list()) {
    call.steps = {ToDosOf(input["todos"])};
  } else if (tool == "TaskCreate" && !subject.empty()) {
    call.steps = {{.role = Role::kToDo, .text = std::string(subject)}};
    call.needs_number = true;
  } else if (const bool closes = IsOneOf(input["status"].text(), {"completed", "deleted"});
             tool == "TaskUpdate" && (closes || !subject.empty())) {
    call.steps = {ToDo(TaskIdOf(input["taskId"]), closes ? "" : subject)};
  } else {
    return;
  }
  Await(conversation, std::move(call));
}

void ReadCallResults(Value line, Conversation& conversation) {
  if (conversation.awaited().empty()) return;
  for (const Value result : line["message"]["content"].items()) {
    if (result["type"].text() != "tool_result") continue;
    const std::optional<absl::Time> time = line["timestamp"].time();
    std::optional<Call> call = TakeCall(conversation, result["tool_use_id"].text(), time);
    if (!call) continue;
    const std::string output = JoinedText(result["content"]);
    if (!call->command.empty()) {
      ReadCommandResult(line, result, *call, {.time = time, .output = output}, conversation);
    } else if (result["is_error"].is_true() || line["toolUseResult"]["success"].is_false()) {
      Abandon(conversation, *call);
    } else {
      if (call->needs_number) NumberTask(line, output, call->steps.front());
      Complete(conversation, *call, {.time = time});
    }
  }
}

}  // namespace remora::cli::editors::claude_code
