#include "cli/base/command.h"

#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "common/status.h"
#include "mcp-shim/json_mapping.h"
#include "mcp-shim/service_client.h"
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

absl::StatusOr<Json> CallWithJson(shim::ServiceClient& client, std::string_view method,
                                  const Json& arguments) {
  namespace pb = google::protobuf;
  const pb::MethodDescriptor& rpc = proto::Method(method);
  pb::MessageFactory& factory = *pb::MessageFactory::generated_factory();
  const std::unique_ptr<pb::Message> request(factory.GetPrototype(rpc.input_type())->New());
  const std::unique_ptr<pb::Message> response(factory.GetPrototype(rpc.output_type())->New());
  RETURN_IF_ERROR(shim::FromJson(arguments, *request));
  RETURN_IF_ERROR(client.Call(rpc, *request, *response));
  return shim::ToJson(*response);
}

absl::StatusOr<Json> RunRpc(const Context& context, std::string_view method, const Json& arguments) {
  shim::ServiceClient client(context.settings, {});
  absl::StatusOr<Json> result = CallWithJson(client, method, arguments);
  PrintNotice(client.TakeNotice());
  return result;
}

absl::StatusOr<Json> RunTool(const Context& context, std::string_view name, const Json& arguments) {
  shim::ServiceClient client(context.settings, {});
  ASSIGN_OR_RETURN(Json result, shim::CallTool(client, *shim::FindTool(name), arguments));
  if (const Json& notice = Member(result, "settings_notice"); notice.is_string())
    PrintNotice(notice.get<std::string>());
  if (const Json& error = Member(result, "error"); error.is_string())
    return absl::UnknownError(error.get<std::string>());
  return result;
}

}  // namespace remora::cli
