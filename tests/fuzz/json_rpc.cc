// What an MCP client sends: lines, JSON-RPC, and each tool's arguments. No service runs, so a call that is
// understood ends there.
#include <nlohmann/json.hpp>

#include "client/json/json_mapping.h"
#include "client/tools/tool_catalogue.h"
#include "common/settings/settings.h"
#include "common/utf8.h"
#include "mcp-shim/line_framer.h"
#include "mcp-shim/mcp_session.h"
#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

using client::Json;
using client::Member;

constexpr size_t kMaxLineBytes = 2000;

void CheckReply(const Json& reply) {
  Require(Member(reply, "jsonrpc") == "2.0", "a reply names its protocol");
  Require(reply.contains("result") + reply.contains("error") + reply.contains("method") == 1,
          "a reply is a result, an error or a notification");
}

void Receive(const Json& sent) {
  const std::string line = client::ToText(sent);
  Require(utf8::IsValid(line) && line.find('\n') == std::string::npos, "a reply is one line of UTF-8");
  if (sent.is_array()) {
    for (const Json& reply : sent) CheckReply(reply);
  } else {
    CheckReply(sent);
  }
}

void Run(std::string_view input) {
  static const Environment kEnvironment = {{"HOME", Scratch()}, {"REMORA_HOME", Scratch()}};
  static client::ServiceClient client(LoadSettings({}, kEnvironment).value(),
                                      {.may_start = false, .environment = kEnvironment});
  shim::McpSession session(client, Receive, "");
  shim::LineFramer framer(kMaxLineBytes, [&](std::string_view text, bool oversized) {
    oversized ? session.RefuseOversized(text, kMaxLineBytes) : session.Receive(text);
  });
  framer.Feed(input.substr(0, input.size() / 2));
  framer.Feed(input.substr(input.size() / 2));
  framer.EndLine();
  session.Close();
}

Json ExampleOf(const Json& schema) {
  const Json& type = Member(schema, "type");
  if (schema.contains("enum")) return schema["enum"].front();
  if (type == "array") return Json::array({ExampleOf(Member(schema, "items"))});
  if (type == "string") return "mem:1";
  if (type == "boolean") return true;
  if (type != "object") return 1;
  Json example = Json::object();
  for (const auto& [key, member] : Member(schema, "properties").items()) example[key] = ExampleOf(member);
  return example;
}

// A call of each tool, with every argument.
std::vector<std::string> Calls() {
  std::vector<std::string> calls;
  for (const client::Tool& tool : client::AllTools()) {
    const Json params = {{"name", tool.options.name()},
                         {"arguments", ExampleOf(client::SchemaOf(tool.arguments))}};
    calls.push_back(
        R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26"}})"
        "\n" +
        client::ToText({{"jsonrpc", "2.0"}, {"id", 1}, {"method", "tools/call"}, {"params", params}}));
  }
  return calls;
}

}  // namespace

Target JsonRpc() { return {.name = "json_rpc", .run = Run, .make_seeds = Calls}; }

}  // namespace remora::fuzz
