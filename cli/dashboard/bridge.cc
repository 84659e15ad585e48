#include "cli/dashboard/bridge.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/base/command.h"
#include "cli/eval/eval_runs.h"
#include "client/json/json_mapping.h"
#include "client/persona.h"
#include "common/status.h"

namespace remora::cli::dashboard {
namespace {

using client::Json;

constexpr auto kAllowed = std::to_array<std::string_view>(
    {"Brief",          "CheckHealth", "Consolidate",       "FindDigests",      "Forget",
     "GetContents",    "GetCounts",   "GetGraph",          "GetHistory",       "GetInjectionStats",
     "GetQueueStatus", "GetStatus",   "ListConversations", "ReadConversation", "ListGuards",
     "SetGuard",       "GetProfile",  "UpdateProfile",     "ListInjections",   "ListMemories",
     "ListUndoRuns",   "LockMemory",  "MarkWrong",         "Recall",           "Revise",
     "Traverse",       "Undo",        "UnlockMemory"});

std::string TextAt(const Json& arguments, std::string_view key) {
  const Json& value = client::Member(arguments, key);
  return value.is_string() ? value.get<std::string>() : "";
}

absl::StatusOr<Json> Dispatch(client::ServiceClient& client, std::string_view name, Json arguments) {
  const Settings settings = client.settings();
  // An open page polls this call, so it must not reach the service and keep it from idling.
  if (name == "GetSession")
    return Json{{"agent_id", settings.agent}, {"idle_seconds", settings.idle_exit_seconds}};
  if (name == "ListEvalRuns") return Json{{"runs", ListRuns(settings, TextAt(arguments, "agent_id"))}};
  if (name == "GetEvalRun") return ReadRun(settings, TextAt(arguments, "id"));
  if (std::ranges::find(kAllowed, name) == kAllowed.end())
    return NotFound("the dashboard offers no such call");
  if (name == "Brief") {
    ASSIGN_OR_RETURN(arguments["persona"], ReadPersona(settings));
    arguments["max_tokens"] = settings.brief_tokens;
  }
  return CallWithJson(client, name, arguments);
}

}  // namespace

absl::StatusOr<std::string> Answer(client::ServiceClient& client, std::string_view name,
                                   std::string_view body) {
  Json arguments;
  RETURN_IF_ERROR(client::ParseJson(body, arguments));
  if (!arguments.is_object()) return InvalidArgument("the request must be a JSON object");
  ASSIGN_OR_RETURN(const Json result, Dispatch(client, name, std::move(arguments)));
  return client::ToText(result);
}

std::string FailureText(const absl::Status& status) {
  Json failure = {{"ok", false}, {"error", Message(status)}};
  failure.update(client::ToJson(proto::DetailsOf(status)));
  return client::ToText(failure);
}

}  // namespace remora::cli::dashboard
