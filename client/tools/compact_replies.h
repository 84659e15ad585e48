// Under `--tools core`, a model gets its recall as short text instead of CPersona's JSON.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "client/service_client.h"
#include "client/tools/tool_catalogue.h"

namespace remora::client {

bool AnswersInText(const Tool& tool, const Settings& settings);

// Rewrites such a tool's entry of `tools/list`.
void DescribeTextAnswer(Json& entry);

// As CallTool, but gives the text of the result. A failure, and a recall with `trace`, are always JSON.
absl::StatusOr<std::string> CallToolForModel(ServiceClient& client, const Tool& tool, const Json& arguments,
                                             Cancellation* cancellation);

}  // namespace remora::client
