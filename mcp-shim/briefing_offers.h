// The briefing as an MCP resource and as a prompt, for hosts that have no hooks.
#pragma once

#include <absl/status/statusor.h>

#include "client/json/json.h"
#include "client/service_client.h"

namespace remora::shim {

inline constexpr const char* kBriefingUri = "remora://briefing";
inline constexpr const char* kBriefingPrompt = "brief";

Json DescribeResources();
Json DescribePrompts(const Settings& settings);

// The results of resources/read and prompts/get. InvalidArgument: `arguments` are not the prompt's.
absl::StatusOr<Json> ReadBriefingResource(ServiceClient& client, Cancellation& cancellation);
absl::StatusOr<Json> GetBriefingPrompt(ServiceClient& client, const Json& arguments,
                                       Cancellation& cancellation);

}  // namespace remora::shim
