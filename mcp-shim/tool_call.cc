#include "mcp-shim/tool_call.h"

#include <nlohmann/json.hpp>

#include "common/status.h"
#include "mcp-shim/json_mapping.h"
#include "mcp-shim/transfer_files.h"

namespace remora::shim {
namespace {

namespace pb = proto::pb;

std::unique_ptr<pb::Message> NewMessage(const pb::Descriptor& type) {
  return std::unique_ptr<pb::Message>(pb::MessageFactory::generated_factory()->GetPrototype(&type)->New());
}

absl::Status Send(ServiceClient& client, const Tool& tool, const pb::Message& arguments, pb::Message& result,
                  Cancellation* cancellation) {
  if (const auto* to_file = dynamic_cast<const v1::ExportArguments*>(&arguments)) {
    return ExportToFile(client, *to_file, dynamic_cast<v1::ExportResult&>(result), cancellation);
  }
  if (const auto* from_file = dynamic_cast<const v1::ImportArguments*>(&arguments)) {
    return ImportFromFile(client, *from_file, dynamic_cast<v1::ImportResponse&>(result), cancellation);
  }
  return client.Call(tool.method, arguments, result, cancellation);
}

Json Failure(const Tool& tool, const absl::Status& status) {
  Json failure = {{"ok", false}, {"error", Message(status)}};
  if (tool.options.failure_keys().empty()) return failure;
  const Json keys = Json::parse(tool.options.failure_keys());
  for (const auto& [key, value] : keys.items())
    failure[key] = value == "$error" ? Json(Message(status)) : value;
  return failure;
}

}  // namespace

absl::StatusOr<Json> CallTool(ServiceClient& client, const Tool& tool, const Json& arguments,
                              Cancellation* cancellation) {
  const std::unique_ptr<pb::Message> request = NewMessage(tool.arguments);
  RETURN_IF_ERROR(FromJson(arguments, *request));
  RETURN_IF_ERROR(proto::CompleteAndCheck(*request));
  const std::unique_ptr<pb::Message> response = NewMessage(tool.result);
  const absl::Status status = Send(client, tool, *request, *response, cancellation);
  Json result = status.ok() ? ToJson(*response) : Failure(tool, status);
  if (std::optional<std::string> notice = client.TakeNotice()) result["settings_notice"] = *std::move(notice);
  return result;
}

}  // namespace remora::shim
