// The briefing as an MCP resource and as a prompt, for editors that have no hooks.
#pragma once

#include <absl/status/statusor.h>

#include "client/json/json.h"
#include "client/service_client.h"

namespace remora::shim {

inline constexpr const char* kBriefingUri = "remora://briefing";
inline constexpr const char* kBriefingPrompt = "brief";

client::Json DescribeResources();
client::Json DescribePrompts(const Settings& settings);

// The results of resources/read and prompts/get. InvalidArgument: `arguments` are not the prompt's.
absl::StatusOr<client::Json> ReadBriefingResource(client::ServiceClient& client,
                                                  client::Cancellation& cancellation);
absl::StatusOr<client::Json> GetBriefingPrompt(client::ServiceClient& client, const client::Json& arguments,
                                               client::Cancellation& cancellation);

}  // namespace remora::shim
