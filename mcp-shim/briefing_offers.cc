#include "mcp-shim/briefing_offers.h"

#include <nlohmann/json.hpp>

#include "client/tools/tool_call.h"
#include "common/status.h"

namespace remora::shim {
namespace {

using client::Json;
using client::Member;

constexpr const char* kDescription = "Who the user is, the rules, open threads and where work stopped.";
constexpr const char* kMediaType = "text/markdown";

absl::StatusOr<std::string> Briefing(client::ServiceClient& client, const Json& given,
                                     client::Cancellation& cancellation) {
  if (!given.is_object() && !given.is_null()) return InvalidArgument("arguments must be an object");
  Json arguments = Json::object();
  if (client.settings().agent.empty()) arguments["agent_id"] = "default";
  for (const char* name : {"agent_id", "project_id"}) {
    // An editor sends an empty string for a field of its form that was left alone.
    const Json& value = Member(given, name);
    if (!value.is_null() && value != Json("")) arguments[name] = value;
  }
  ASSIGN_OR_RETURN(const Json result,
                   client::CallTool(client, *client::FindTool("brief"), arguments, &cancellation));
  if (const Json& error = Member(result, "error"); error.is_string())
    return absl::UnknownError(error.get<std::string>());
  const std::string text = result.value("briefing", "");
  return text.empty() ? "Remora has nothing to brief on yet." : text;
}

}  // namespace

Json DescribeResources() {
  return Json::array({{{"uri", kBriefingUri},
                       {"name", "briefing"},
                       {"description", kDescription},
                       {"mimeType", kMediaType}}});
}

Json DescribePrompts(const Settings& settings) {
  Json arguments = Json::array();
  if (settings.agent.empty())
    arguments.push_back({{"name", "agent_id"}, {"description", R"(Whose memory; "default" if left out.)"}});
  if (settings.project.empty())
    arguments.push_back({{"name", "project_id"}, {"description", "That project only; all if left out."}});
  return Json::array(
      {{{"name", kBriefingPrompt}, {"description", kDescription}, {"arguments", std::move(arguments)}}});
}

absl::StatusOr<Json> ReadBriefingResource(client::ServiceClient& client, client::Cancellation& cancellation) {
  ASSIGN_OR_RETURN(const std::string text, Briefing(client, nullptr, cancellation));
  return Json{{"contents", Json::array({{{"uri", kBriefingUri}, {"mimeType", kMediaType}, {"text", text}}})}};
}

absl::StatusOr<Json> GetBriefingPrompt(client::ServiceClient& client, const Json& arguments,
                                       client::Cancellation& cancellation) {
  ASSIGN_OR_RETURN(const std::string text, Briefing(client, arguments, cancellation));
  const Json message = {{"role", "user"}, {"content", {{"type", "text"}, {"text", text}}}};
  return Json{{"description", kDescription}, {"messages", Json::array({message})}};
}

}  // namespace remora::shim
