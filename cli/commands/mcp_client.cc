#include "cli/commands/mcp_client.h"

#include <array>
#include <nlohmann/json.hpp>

#include "common/os/subprocess.h"
#include "common/status.h"
#include "common/version.h"

namespace remora::cli {

using client::Json;
using client::Member;

absl::StatusOr<McpClient> McpClient::Start(const std::string& name, const Environment& environment) {
  ASSIGN_OR_RETURN(const std::filesystem::path program, FindProgram("remora-mcp", environment));
  ASSIGN_OR_RETURN(ChildProcess shim,
                   ChildProcess::Start({program}, environment, ChildProcess::Kind::kAttached));
  McpClient client(std::move(shim));
  const Json greeting = {{"protocolVersion", "2025-11-25"},
                         {"capabilities", Json::object()},
                         {"clientInfo", {{"name", name}, {"version", Version()}}}};
  RETURN_IF_ERROR(client.Request("initialize", greeting).status());
  RETURN_IF_ERROR(client.Send({{"method", "notifications/initialized"}}));
  return client;
}

absl::StatusOr<Json> McpClient::CallTool(std::string_view name, const Json& arguments) {
  ASSIGN_OR_RETURN(Json reply, Request("tools/call", {{"name", name}, {"arguments", arguments}}));
  const std::string text = reply["content"][0].value("text", "");
  Json result;
  if (!client::ParseJson(text, result).ok() || result.contains("error"))
    return Internal("{} failed: {}", name, text);
  return result;
}

absl::Status McpClient::Send(Json message) {
  message["jsonrpc"] = "2.0";
  return shim_.input().Write(client::ToText(message) + "\n");
}

absl::StatusOr<Json> McpClient::Request(std::string_view method, Json params) {
  RETURN_IF_ERROR(Send({{"id", ++last_id_}, {"method", method}, {"params", std::move(params)}}));
  std::string line;
  for (std::array<char, 4096> buffer{}; !line.ends_with('\n');) {
    ASSIGN_OR_RETURN(const size_t count, shim_.output().Read(buffer.data(), buffer.size()));
    if (count == 0) return Internal("remora-mcp ended during {}", method);
    line.append(buffer.data(), count);
  }
  Json reply;
  RETURN_IF_ERROR(client::ParseJson(line, reply));
  if (!reply.contains("result"))
    return Internal("{} failed: {}", method, client::ToText(Member(reply, "error")));
  return std::move(reply["result"]);
}

}  // namespace remora::cli
