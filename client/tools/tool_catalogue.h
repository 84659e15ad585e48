// The tools, as the protos define them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/json/json.h"
#include "common/settings/settings.h"
#include "proto/schema.h"

namespace remora::client {

struct Tool {
  const proto::pb::MethodDescriptor& method;
  const v1::ToolOptions& options;
  const proto::pb::Descriptor& arguments;
  const proto::pb::Descriptor& result;
};

// In a stable order, the everyday ones first.
std::span<const Tool> AllTools();
const Tool* FindTool(std::string_view name);

// The tools that `settings` list, for `tools/list`, without what MCP revision `revision` does not know.
Json DescribeTools(const Settings& settings, std::string_view revision, bool over_http = false);

// The everyday tools that an editor need not ask about: those that neither erase, nor end a pause.
std::vector<std::string> ToolsThatRunUnasked();

// Whether a tool puts new records into the project that `project_id` names.
bool AddsToProject(const Tool& tool);

// Whether a tool acts on the machine of the process that runs it, so that a gateway must not.
bool IsOnlyLocal(const Tool& tool);

// What the model is told about the server as a whole.
std::string Instructions(const Settings& settings);

}  // namespace remora::client
