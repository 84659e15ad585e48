#include "cli/editors/copilot_cli_work.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/editors/support.h"
#include "common/utf8.h"

namespace remora::cli::editors::copilot_cli {
namespace {

// Older versions keep a checklist in Markdown.
Step ToDosOfChecklist(std::string_view checklist) {
  static const LazyRE2 open = {R"((?m)^[ \t]*[-*] \[ \] +(.+))"};
  Json items = Json::array();
  re2::StringPiece rest(checklist.data(), checklist.size());
  for (std::string title; RE2::FindAndConsume(&rest, *open, &title);) items.push_back({{"title", title}});
  return ToDosOf(Value(items));
}

// The values of a list in SQL, without their quotes.
std::vector<std::string> SqlValues(const std::string& list) {
  static const LazyRE2 value = {R"('((?:[^']|'')*)'|([^\s,'()]+))"};
  std::vector<std::string> values;
  re2::StringPiece rest(list);
  for (std::string text, word; RE2::FindAndConsume(&rest, *value, &text, &word);)
    values.push_back(absl::StrReplaceAll(text, {{"''", "'"}}) + word);
  return values;
}

void ReadInsertedToDos(const std::string& columns, re2::StringPiece rows, std::vector<Step>& steps) {
  static const LazyRE2 row = {R"(\s*,?\s*\(((?:'[^']*'|[^'()])*)\))"};
  const std::vector<std::string> names = SqlValues(absl::AsciiStrToLower(columns));
  for (std::string list; RE2::Consume(&rows, *row, &list);) {
    const std::vector<std::string> values = SqlValues(list);
    const auto field = [&](std::string_view name) {
      const auto place = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
      return place < std::min(names.size(), values.size()) ? values[place] : "";
    };
    steps.push_back(ToDo(field("id"), field("status") == "done" ? "" : field("title")));
  }
}

// Newer ones keep a table, which the agent changes in SQL. Only the statements that its prompt teaches are
// understood: those that insert rows, and those that finish or delete all of them or some by their ids.
std::vector<Step> ToDosOfSql(std::string_view query) {
  static const LazyRE2 statement = {R"(((?:'[^']*'|[^';])+);*)"};
  static const LazyRE2 inserts = {
      R"((?is)\s*insert\s+(?:or\s+\w+\s+)?into\s+todos\s*\(([^)]*)\)\s*values(.*))"};
  static const LazyRE2 closes = {
      R"((?is)\s*(?:update\s+todos\s+set\s.*?\bstatus\s*=\s*'done'.*?|delete\s+from\s+todos\s*)(?:\bwhere\s+(.*))?)"};
  static const LazyRE2 by_id = {R"((?is)id\s*(?:=|in\b)\s*(\(?(?:\s*'[^']*'\s*,?)+\)?)\s*)"};
  std::vector<Step> steps;
  re2::StringPiece rest(query.data(), query.size());
  for (std::string one, first, second; RE2::Consume(&rest, *statement, &one);) {
    if (RE2::FullMatch(one, *inserts, &first, &second)) ReadInsertedToDos(first, second, steps);
    if (!RE2::FullMatch(one, *closes, &first)) continue;
    if (first.empty()) steps.push_back({.role = Role::kToDos});
    if (!RE2::FullMatch(first, *by_id, &second)) continue;
    for (const std::string& id : SqlValues(second)) steps.push_back(ToDo(id, ""));
  }
  return steps;
}

}  // namespace

void ReadCall(Value data, Conversation& conversation) {
  const std::string_view tool = data["toolName"].text();
  const Value arguments = data["arguments"];
  Call call{.id = std::string(data["toolCallId"].text())};
  if (tool == "read_bash") AwaitMore(conversation, arguments["shellId"].text(), call.id);
  if (tool == "bash") call.command = arguments["command"].text();
  if (IsOneOf(tool, {"edit", "create"})) call.steps = {Edit(arguments["path"].text())};
  if (tool == "apply_patch") call.steps = EditsOfPatch(arguments.text());
  if (tool == "update_todo") call.steps = {ToDosOfChecklist(arguments["todos"].text())};
  if (tool == "sql") call.steps = ToDosOfSql(arguments["query"].text());
  Await(conversation, std::move(call));
}

// The last line of a command's result is the editor's: "<exited with exit code 1>".
void ReadCallResult(Value data, std::optional<absl::Time> time, Conversation& conversation) {
  static const LazyRE2 running = {R"(^<command with (?:shellId|id): (\S+) is still running)"};
  std::optional<Call> call = TakeCall(conversation, data["toolCallId"].text(), time);
  if (!call) return;
  const std::string_view result = utf8::Trim(data["result"]["content"].text());
  const size_t last = result.rfind('\n') + 1;
  const std::string note(result.substr(last).starts_with('<') ? result.substr(last) : "");
  const std::optional<int> code = ExitCodeAt(AfterLast("with exit code ", note));
  const std::string_view output = note.empty() ? result : result.substr(0, last);
  if (std::string process; RE2::PartialMatch(note, *running, &process)) {
    KeepRunning(conversation, *std::move(call), process, output);
  } else if (!code && (data["success"].is_false() || note.starts_with("<command "))) {
    Abandon(conversation, *call);
  } else {
    Complete(conversation, *call, {.time = time, .output = output, .exit_code = code});
  }
}

}  // namespace remora::cli::editors::copilot_cli
