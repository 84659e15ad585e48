#include "cli/base/command.h"

#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "common/status.h"
#include "mcp-shim/tool_call.h"

namespace remora::cli {

using shim::Json;
using shim::Member;

void Print(const Context& context, const Json& result, const std::function<void()>& print_text) {
  if (context.json) {
    fmt::print("{}\n", Printable(shim::ToText(result)));
  } else {
    print_text();
  }
}

void PrintJsonFailure(const absl::Status& status) {
  fmt::print("{}\n", Printable(shim::ToText({{"ok", false}, {"error", Message(status)}})));
}

absl::StatusOr<Json> RunTool(const Context& context, std::string_view name, const Json& arguments) {
  shim::ServiceClient client(context.settings, {});
  ASSIGN_OR_RETURN(Json result, shim::CallTool(client, *shim::FindTool(name), arguments));
  if (const Json& notice = Member(result, "settings_notice"); notice.is_string()) {
    fmt::print(stderr, "remora: {}\n", Printable(notice.get<std::string>()));
  }
  if (const Json& error = Member(result, "error"); error.is_string())
    return absl::UnknownError(error.get<std::string>());
  return result;
}

}  // namespace remora::cli
