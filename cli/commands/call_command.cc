// `remora call`.
#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "cli/base/standard_input.h"
#include "cli/base/terminal.h"
#include "cli/commands/commands.h"
#include "client/json/json_mapping.h"
#include "client/tools/tool_call.h"
#include "common/status.h"

namespace remora::cli {
namespace {

using client::Json;
using client::Member;

struct CallToolOptions {
  std::string tool;
  std::string arguments;
  bool schema = false;
  int exit_status = 0;
};

void PrintJson(const Context& context, const Json& value) {
  const int indent = !context.json && IsTerminal(StandardOutput()) ? 2 : -1;
  fmt::print("{}\n", Printable(value.dump(indent, ' ', false, Json::error_handler_t::replace)));
}

void ListTools(const Context& context) {
  Json tools = Json::array();
  for (const client::Tool& tool : client::AllTools())
    tools.push_back({{"name", tool.options.name()}, {"description", tool.options.description()}});
  Print(context, {{"tools", tools}}, [&] {
    for (const client::Tool& tool : client::AllTools()) {
      const std::string& description = tool.options.description();
      fmt::print("{} {}\n", Styled(Style::kCyan, fmt::format("{:<26}", tool.options.name())),
                 description.substr(0, description.find(". ")));
    }
  });
}

absl::StatusOr<Json> ReadArguments(std::string text) {
  if (text == "-" || (text.empty() && !IsTerminal(StandardInput()))) {
    ASSIGN_OR_RETURN(text, ReadPipedText());
  }
  Json arguments = Json::object();
  if (text.find_first_not_of(" \t\r\n") != std::string::npos)
    RETURN_IF_ERROR(Annotate(client::ParseJson(text, arguments), "cannot read the arguments as JSON"));
  if (!arguments.is_object())
    return InvalidArgument(R"(the arguments must be a JSON object, such as {{"limit": 5}})");
  return arguments;
}

absl::Status Call(const Context& context, CallToolOptions& options) {
  if (options.tool.empty()) {
    ListTools(context);
    return absl::OkStatus();
  }
  const client::Tool* const tool = client::FindTool(options.tool);
  if (tool == nullptr) return NotFound("there is no tool {}; `remora call` lists them", options.tool);
  if (options.schema) {
    PrintJson(context, {{"name", options.tool},
                        {"description", tool->options.description()},
                        {"inputSchema", client::SchemaOf(tool->arguments)}});
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Json arguments, ReadArguments(options.arguments));
  // The agent is filled in, so the bare name would be enough to wipe its memory.
  if (tool->options.destructive() && arguments.empty())
    return InvalidArgument("{} can destroy data, so it needs arguments; --schema shows them", options.tool);
  Settings settings = context.settings;
  settings.agent = context.agent();
  client::ServiceClient client(std::move(settings), {});
  ASSIGN_OR_RETURN(const Json result, client::CallTool(client, *tool, arguments));
  PrintJson(context, result);
  options.exit_status = Member(result, "ok") == false || Member(result, "error").is_string() ? 1 : 0;
  return absl::OkStatus();
}

}  // namespace

void AddCallCommand(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<CallToolOptions>();
  CLI::App* call = app.add_subcommand("call", "Call any tool as an editor would, and print its JSON");
  CLI::Option* tool =
      call->add_option("tool", options->tool, "Without one, the tools are listed")->type_name("TOOL");
  call->add_option("arguments", options->arguments, "A JSON object; by default, what is piped in")
      ->type_name("JSON");
  call->add_flag("--schema", options->schema, "Show the tool's arguments instead")->needs(tool);
  call->footer("Exit status: 1 if the tool reports a failure.");
  commands.push_back({call, [options](const Context& context) { return Call(context, *options); },
                      [options] { return options->exit_status; }});
}

}  // namespace remora::cli
